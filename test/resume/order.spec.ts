import { LOOPBACK, resume, runGranted, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { sse, useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { py, ts } from './gated.js';

const pawl = usePawl({ variables: { ...LOOPBACK.variables, PAWL_REPLAY_PATIENCE_SECONDS: '1' } });
const vendor = useModelServer();
const shop = useRecordingServer();
const specs = () => ({ ...vendor.granting(), tools: { shop: shopAt(shop.url) } });
const suspended = (files: Record<string, string>) => runGranted(pawl, files, specs());
const resumed = async (files: Record<string, string>) => resume(pawl, await suspended(files));

describe('the order of things', () => {
  /** Answers for `slow` only once the agent has sent something else. */
  beforeEach(() => {
    shop.handle = ({ url, json }, response) =>
      until(() => url !== '/orders/slow' || shop.seen.at(-1)!.url !== url).then(() =>
        sendJson(response, { url, json }),
      );
  });

  it('is kept in a race between two answers, with no call after it', async () => {
    shop.handle = ({ url, json }, response) =>
      until(() => shop.seen.length >= 2).then(() =>
        setTimeout(sendJson, url === '/orders/slow' ? 400 : 0, response, { json }),
      );
    const run = await resumed(
      ts(`
const asks = ['slow', 'fast'].map((id) => pawl.call('tool.shop.order', { id }).then(() => id));
const winner = await Promise.race(asks);
await Promise.all(asks);
pawl.output([winner, await gate(winner)]);`),
    );
    expect(run.output).toEqual(['fast', 'fast']);
  });

  it.each([
    [
      'a timeout of its own',
      ts(
        `const late = await fetch(pawl.toolUrl('shop') + '/orders/slow', { signal: AbortSignal.timeout(300) }).catch((error) => error.name);`,
      ),
      'TimeoutError',
    ],
    [
      "a client's timeout",
      py(
        'try: late = urllib.request.urlopen(pawl.tool_url("shop") + "/orders/slow", timeout=0.3).status\nexcept OSError: late = "timeout"',
      ),
      'timeout',
    ],
  ])('is kept when %s came before the answer', async (_, files, late) => {
    const [[path, code]] = Object.entries(files) as [[string, string]];
    const rest = path.endsWith('.py')
      ? 'pawl.call("tool.shop.note")\npawl.output([late, gate(late)])'
      : "await pawl.call('tool.shop.note');\npawl.output([late, await gate(late)]);";
    expect((await resumed({ [path]: `${code}\n${rest}` })).output).toEqual([late, late]);
  });

  it('is kept when a timeout came while a thread was computing', async () => {
    const run = await resumed(
      py(`
pawl.call("tool.shop.order", {"id": 1})
end = time.clock_gettime(time.CLOCK_MONOTONIC) + 6
def compute():
    while time.clock_gettime(time.CLOCK_MONOTONIC) < end: pass
try: outcome = ThreadPoolExecutor().submit(compute).result(timeout=0.1)
except TimeoutError: outcome = "late"
end = 0
pawl.output(gate(outcome))`),
    );
    expect(run).toMatchObject({ error: null, output: 'late' });
  });

  it('holds no timeout back for a thread that computes', async () => {
    const run = await resumed(
      py(`
import hashlib
pawl.call("tool.shop.note")
computing = ThreadPoolExecutor().submit(hashlib.pbkdf2_hmac, "sha256", b"a", b"b", 3_000_000)
try: outcome = computing.result(timeout=0.05).hex()
except TimeoutError: outcome = "timeout"
pawl.output([outcome, gate(outcome)])`),
    );
    expect(run.output).toEqual(['timeout', 'timeout']);
  });

  it('is kept between steps that run at the same time', async () => {
    const run = await resumed(
      py(`
async def main():
    order = []
    async def take(name, seconds):
        async def work(): await asyncio.sleep(seconds)
        await pawl.step(name, work)
        order.append(name)
    await asyncio.gather(take("slow", 0.4), take("fast", 0))
    return order
order = asyncio.run(main())
pawl.output([order, gate(order)])`),
    );
    expect(run.output).toEqual(Array(2).fill(['fast', 'slow']));
  });

  it('is kept between branches that wait for a subprocess or a file', async () => {
    const run = await resumed(
      ts(`
const { readFile } = await import('node:fs/promises');
const run = (await import('node:util')).promisify((await import('node:child_process')).execFile);
const ids = await Promise.all([0, 1, 2, 3, 4, 5].map(async () => {
  await run('sh', ['-c', 'sleep 0.0$(od -An -N1 -tu1 /dev/urandom | tr -d " ")']);
  await readFile('/agent/agent.ts');
  return crypto.randomUUID();
}));
pawl.output((await gate(ids)).join() === ids.join());`),
    );
    expect(run).toMatchObject({ error: null, output: true });
  });

  it('is kept among timers that only a later attempt set', async () => {
    const waiting = await resumed(
      ts(`
const { execSync } = await import('node:child_process');
const isResumed = Number(execSync('date +%s%3N')) > Date.now() + 1;
await pawl.call('tool.shop.note');
const delays = isResumed ? [...execSync('head -c 8 /dev/urandom')] : [];
const order = [];
await Promise.all(delays.map(async (ms, at) => order.push(await sleep(ms / 4, at))));
await gate();
pawl.output([order, await gate(order)]);`),
    );
    const order = waiting.pendingApprovals[0].arguments.value;
    expect(order).toHaveLength(8);
    expect(await resume(pawl, waiting)).toMatchObject({ error: null, output: [order, order] });
  });

  it('is kept when a call was made in the middle of a stream', async () => {
    vendor.handle = async (_, response) => {
      response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse({ part: 1 }));
      await until(() => shop.seen.length > 0);
      response.end(sse({ part: 2 }) + sse('[DONE]'));
    };
    const run = await resumed(
      ts(`
const body = JSON.stringify({ model: pawl.model, messages: [], stream: true });
const parts = [];
for await (const part of (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body })).body)
  if (parts.push(Buffer.from(part).toString()) === 1) await pawl.call('tool.shop.note', { parts });
await gate();
pawl.output(parts.join(''));`),
    );
    expect(run).toMatchObject({ error: null, output: sse({ part: 1 }) + sse({ part: 2 }) + sse('[DONE]') });
    expect(shop.lines()).toEqual(['POST /notes', 'POST /refunds']);
  });
});
