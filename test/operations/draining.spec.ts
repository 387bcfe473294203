import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { SideProcess } from '../../src/platform/aside/side-process.js';
import { Queue } from '../../src/platform/queue/index.js';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import {
  granted,
  journalOf,
  LOOPBACK,
  python,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { answerAsVendor, replyTo, sse, useModelServer } from '../support/model-server.js';
import { startPawl, usePawl, type TestPawl } from '../support/pawl.js';
import { descendantsOf, isAlive, nameOf, parentOf } from '../support/processes.js';
import { until } from '../support/until.js';

const pawl = usePawl({ worker: false, ...LOOPBACK });
const shop = useRecordingServer((_, response) => sendJson(response, 'ok'));
const vendor = useModelServer();
const TWO_NOTES = 'print("begun")\npawl.output([pawl.call("tool.shop.note", {"n": n}) for n in (1, 2)])';

const startWorker = (drainSeconds = 0) =>
  startPawl({
    database: pawl.database,
    variables: { ...LOOPBACK.variables, PAWL_DATA_DIR: pawl.dataDir, PAWL_DRAIN_SECONDS: `${drainSeconds}` },
  });

/** Dispatches the code, and gives the response to its first request, which is left unanswered. */
async function holdFirstCall(code: string, server: typeof shop = shop, more = {}) {
  const usual = server.handle;
  const held = new Promise<ServerResponse>((resolve) => {
    server.handle = (_, response) => ((server.handle = usual), resolve(response));
  });
  const specs = { ...vendor.granting(), tools: { shop: shopAt(shop.url, more) } };
  const { run } = await (await granted(pawl, python(code), specs)).dispatch();
  return { id: run.id as string, response: await held };
}

/** With no time to drain, it also waits until the deadline has passed. */
async function beginToStop(worker: TestPawl) {
  const queue = worker.get(Queue);
  const stopped = worker.stop();
  await until(() => queue.draining);
  await new Promise((resolve) => setTimeout(resolve, 0));
  return { stopped };
}

const stepsOf = async (id: string) =>
  (await journalOf(pawl, id)).map(({ attempt, type }) => `${attempt} ${type}`);

it.each([300, 0])(
  'settles the side effect that is out, and starts no other (%i s to drain)',
  async (seconds) => {
    const worker = await startWorker(seconds);
    const { id, response } = await holdFirstCall(TWO_NOTES);
    const { stopped } = await beginToStop(worker);
    sendJson(response, 'late');
    await stopped;
    expect(shop.seen).toHaveLength(1);

    await startWorker();
    expect(await pawl.waitForRun(id)).toMatchObject({ output: ['late', 'ok'], logText: 'begun\n' });
    expect(await stepsOf(id)).toEqual(['1 CALL', '1 RESULT', '2 CALL', '2 RESULT']);
  },
);

it('finishes a run that needs no further call', async () => {
  const worker = await startWorker(300);
  const { id, response } = await holdFirstCall('pawl.output(pawl.call("tool.shop.note", {}))');
  const { stopped } = await beginToStop(worker);
  sendJson(response, 'last');
  await stopped;
  expect(await pawl.run(id)).toMatchObject({ output: 'last', attempt: 1 });
});

it("reads a model's stream to its end past the deadline, and does not buy it again", async () => {
  const worker = await startWorker();
  const code = `body = json.dumps({"model": "gpt", "stream": True, "messages": [{"role": "user", "content": "hi"}]})
pawl.output(urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body.encode()).read().decode())`;
  const { id, response } = await holdFirstCall(code, vendor);
  const [first, ...rest] = replyTo(vendor.seen[0]!).events.map(sse);
  response.writeHead(200, { 'content-type': 'text/event-stream' }).write(first);
  const { stopped } = await beginToStop(worker);
  response.end(rest.join(''));
  await stopped;

  vendor.handle = answerAsVendor;
  await startWorker();
  expect(await pawl.waitForRun(id, 'output attempt costUsd')).toEqual({
    output: expect.stringMatching(/re: .*hi.*\[DONE]/s),
    attempt: 2,
    costUsd: 0.02,
  });
  expect(vendor.seen).toHaveLength(1);
});

it('cuts an idempotent call at the deadline, and sends it again under the same key', async () => {
  const worker = await startWorker();
  const note = { method: 'POST', path: '/notes', idempotent: true, safety: { trusted: true } };
  const { id } = await holdFirstCall(TWO_NOTES, shop, { operations: { note } });
  await worker.restart();
  expect(await pawl.waitForRun(id)).toMatchObject({ output: ['ok', 'ok'], logText: 'begun\n' });
  const [first, again, second] = shop.seen.map(({ headers }) => headers['idempotency-key']);
  expect(again).toBe(first);
  expect(second).not.toBe(first);
});

it('stops waiting for a side effect once its run is cancelled', async () => {
  const worker = await startWorker();
  const { id } = await holdFirstCall(TWO_NOTES);
  const { stopped } = await beginToStop(worker);
  await pawl.must('runCancel', { id });
  await stopped;
  await startWorker();
  expect(await pawl.waitForRun(id)).toMatchObject({ status: 'CANCELLED' });
  expect((await journalOf(pawl, id)).at(-1).detail).toMatchObject({ interrupted: true });
});

it('hands over a run whose sandbox was told to stop together with its worker, as systemd does', async () => {
  const worker = await startWorker(300);
  const { id, response } = await holdFirstCall(TWO_NOTES);
  const { stopped } = await beginToStop(worker);
  const sandboxes = descendantsOf(process.pid).filter((pid) => nameOf(pid) === 'bwrap');
  for (const pid of sandboxes.toReversed()) process.kill(pid, 'SIGTERM');
  await until(() => !sandboxes.some(isAlive));
  sendJson(response, 'late');
  await stopped;

  await startWorker();
  expect(await pawl.waitForRun(id)).toMatchObject({ output: ['late', 'ok'], logText: 'begun\n' });
  expect(shop.seen).toHaveLength(2);
});

it.each(['SIGINT', 'SIGTERM'] as const)('keeps a side process serving through %s', async (signal) => {
  const side = new SideProcess(join(import.meta.dirname, '../../src/projects/side-main.ts'));
  (await side.ready()).kill(signal);
  const answer = await side.ask({ task: 'none', args: [], timeoutMs: 10_000 }).finally(() => side.stop());
  expect(answer).not.toBeNull();
});

it.each(['cold', 'warm'])('resumes a run whose %s sandbox is killed from outside', async (kind) => {
  const worker = await startWorker();
  const agent = await granted(pawl, python(TWO_NOTES), { tools: { shop: shopAt(shop.url) } });
  if (kind === 'warm') await until(async () => (await agent.run()) && worker.get(WarmPools).usage.sandboxes);
  shop.seen = [];
  const usual = shop.handle;
  shop.handle = (request, response) => {
    shop.handle = usual;
    const killed = descendantsOf(process.pid).filter(
      (pid) => parentOf(pid) === process.pid && nameOf(pid) === 'bwrap',
    );
    for (const pid of killed) process.kill(pid, 'SIGKILL');
    const gone = until(() => !killed.some(isAlive));
    void gone.then(() => usual(request, response));
  };
  const run = await agent.run();
  expect(run).toMatchObject({ output: ['ok', 'ok'], attempt: 2, logText: 'begun\n' });
  expect(shop.seen).toHaveLength(2);
});
