import { node, python, runGranted } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl();

async function outputOf(files: Record<string, string>) {
  const run = await runGranted(pawl, files, {});
  expect(run.error).toBeNull();
  return run.output;
}

describe('a first attempt has the standard library that it would have outside', () => {
  it('in Python', async () => {
    const output = await outputOf(
      python(`
import asyncio, contextvars, datetime, inspect, pickle, random, threading
from concurrent.futures import Future

def outcome(work):
    try: return work()
    except BaseException as error: return type(error).__name__

async def in_empty_context():
    variable, loop = contextvars.ContextVar("variable", default="empty"), asyncio.get_running_loop()
    variable.set("inherited")
    seen = loop.create_future()
    loop.call_later(0.001, lambda: seen.set_result(variable.get()), context=contextvars.Context())
    return await seen

def wait_for_future(end, timeout=3600):
    future = Future()
    threading.Timer(0.02, end, [future]).start()
    return future.result(timeout)

pawl.output({
    "signature": str(inspect.signature(random.randint)),
    "pickled": [pickle.loads(pickle.dumps(each)) == each for each in (time.sleep, datetime.datetime.now)],
    "refused": [outcome(lambda: time.sleep(-1)), outcome(lambda: os.urandom(1.5))],
    "context": asyncio.run(in_empty_context()),
    "futures": [
        wait_for_future(lambda future: future.set_result(1)),
        outcome(lambda: wait_for_future(lambda future: future.set_exception(KeyError()))),
        outcome(lambda: wait_for_future(Future.cancel)),
        outcome(lambda: wait_for_future(id, 0.01)),
    ],
})`),
    );
    expect(output).toEqual({
      signature: '(a, b)',
      pickled: [true, true],
      refused: ['ValueError', 'TypeError'],
      context: 'empty',
      futures: [1, 'KeyError', 'CancelledError', 'TimeoutError'],
    });
  });

  it('in a recursion, whose paths would fill the journal if each had a track of its own', async () => {
    const output = await outputOf(
      python(`
import _pawl_strands
places = set()
def search(depth):
    places.add(_pawl_strands.Place().name)
    if depth: search(depth - 1)
    if depth: search(depth - 1)
search(10)
pawl.output(len(places))`),
    );
    expect(output).toBe(4);
  });

  it('in TypeScript', async () => {
    const output = await outputOf(
      node(`
const { promisify } = await import('node:util');
const { setTimeout: sleep } = await import('node:timers/promises');
const codeOf = async (work) => { try { await work(); } catch (error) { return error.code; } };

const promised = promisify(Object.assign((done) => done(null, 1), { tag: 2 }));
const queues = [];
setTimeout(() => {
  queueMicrotask(() => queues.push('microtask'));
  process.nextTick(() => queues.push('tick'));
}, 1);
await sleep(5);
globalThis.Date = class extends Date {};
setInterval(() => {}, 1).unref();

pawl.output({
  promisified: [promised.tag, await Promise.race([promisify(promised)(), sleep(100, 'never')])],
  queues,
  isOwnDate: new Date() instanceof Date,
  refused: [
    await codeOf(() => sleep(1, 1, 3)),
    await codeOf(() => sleep(1, 1, { signal: 3 })),
    await codeOf(() => AbortSignal.timeout(2 ** 33)),
  ],
});`),
    );
    expect(output).toEqual({
      promisified: [2, 1],
      queues: ['tick', 'microtask'],
      isOwnDate: true,
      refused: ['ERR_INVALID_ARG_TYPE', 'ERR_INVALID_ARG_TYPE', 'ERR_OUT_OF_RANGE'],
    });
  });
});
