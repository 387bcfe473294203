import {
  granted,
  GATED_RUN,
  journalOf,
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { answerAsVendor, sse, useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl({ variables: { ...LOOPBACK.variables, PAWL_REPLAY_PATIENCE_SECONDS: '1' } });
const vendor = useModelServer();
const shop = useRecordingServer();
const upload = { method: 'POST', path: '/uploads' };
const specs = () => {
  const tool = shopAt(shop.url);
  return { ...vendor.granting(), tools: { shop: { ...tool, operations: { ...tool.operations, upload } } } };
};
const suspended = (files: Record<string, string>) => runGranted(pawl, files, specs());
const resumed = async (files: Record<string, string>) => resume(pawl, await suspended(files));

/** `gate(value)` waits for an approval, and gives what the tool was sent: the value as the first attempt had it. */
const py = (code: string) =>
  python(`import asyncio, datetime, random, ssl, uuid
from concurrent.futures import ThreadPoolExecutor
def gate(value=None): return pawl.call("tool.shop.refund", {"amount": 1, "value": value})["json"]["value"]
def unrepeatable(): return ssl.RAND_bytes(8).hex()
${code}`);
const ts = (code: string) =>
  node(`const gate = async (value = null) => (await pawl.call('tool.shop.refund', { amount: 1, value })).json.value;
const sleep = (ms, value) => new Promise((resolve) => setTimeout(resolve, ms, value));
${code}`);
const prompts = () => vendor.seen.map(({ json }) => json.messages[0].content);

describe('a resumed run', () => {
  it('gives each name of a set the reply that was written for it', async () => {
    const run = await resumed(
      py(`
replies = {name: ask(f"{name} at {datetime.datetime.now()}") for name in {"ann", "bob", "cy", "di", "ed", "flo"}}
gate(list(replies))
pawl.output(replies)`),
    );
    expect(prompts()).toHaveLength(6);
    expect(run.output).toEqual(
      Object.fromEntries(prompts().map((each) => [each.split(' ')[0], `re: ${each}`])),
    );
  });

  it('acts on the ticket that was labelled, and not on one that arrived meanwhile', async () => {
    let newest = 'old';
    shop.handle = ({ json }, response) => sendJson(response, json ? { json } : newest);
    const waiting = await suspended(
      py(`
ticket = pawl.call("tool.shop.order", {"id": "inbox", "since": time.time() - 3600})
label = ask(f"Label {ticket}")
gate()
pawl.output([ticket, label])`),
    );
    newest = 'new';
    expect((await resume(pawl, waiting)).output).toEqual(['old', 're: Label old']);
    expect(shop.seen).toHaveLength(2);
  });

  it.each([
    [
      'Python',
      py(`
async def both(): return await asyncio.gather(*(asyncio.to_thread(ask, f"{topic} {time.time()} {uuid.uuid4()}") for topic in "ab"))
answers = asyncio.run(both())
pawl.output(gate(answers) == answers and answers)`),
    ],
    [
      'TypeScript',
      ts(`
const answers = await Promise.all(['a', 'b'].map((topic) => ask([topic, Date.now(), crypto.randomUUID()].join(' '))));
pawl.output((await gate(answers)).join() === answers.join() && answers);`),
    ],
  ])('gets the answers of its parallel prompts with the time in them, in %s', async (_, files) => {
    vendor.handle = (request, response) =>
      until(() => vendor.seen.length >= 2).then(() => answerAsVendor(request, response));
    const { output } = await resumed(files);
    expect(output).toEqual(
      prompts()
        .sort()
        .map((each) => `re: ${each}`),
    );
  });

  it('gives equal calls from several threads each its own answer', async () => {
    shop.handle = ({ json }, response) => sendJson(response, json ? { json } : shop.seen.length);
    const run = await resumed(
      py(`
def sample(_):
    ssl.RAND_bytes(ssl.RAND_bytes(1)[0] * 10_000 + 1)
    return pawl.call("tool.shop.order", {"id": 1})
samples = list(ThreadPoolExecutor(8).map(sample, range(8)))
pawl.output(gate(samples) == samples)`),
    );
    expect(run).toMatchObject({ error: null, output: true });
  });

  it('does not take an answer for a request with other headers', async () => {
    shop.handle = ({ json, headers }, response) => sendJson(response, json ? { json } : headers.accept);
    const run = await resumed(
      py(`
kind = "text/" + unrepeatable()
answer = fetch(pawl.tool_url("shop") + "/orders/1", headers={"accept": kind})
gate()
pawl.output(answer == kind)`),
    );
    expect(run.output).toBe(true);
  });

  it('sends a multipart upload once, with the boundary that its header names', async () => {
    const run = await resumed(
      ts(`
const form = new FormData();
form.set('file', new Blob([Uint8Array.of(255, 0, 13, 10)]), 'report.bin');
pawl.output((await fetch(pawl.toolUrl('shop') + '/uploads', { method: 'POST', body: form })).status);`),
    );
    expect(run).toMatchObject({ error: null, output: 200 });
    const [{ headers, body }, ...again] = shop.seen as [any];
    expect([body.split('\r\n')[0], again]).toEqual([
      `--${headers['content-type'].split('boundary=')[1]}`,
      [],
    ]);
  });

  it('keeps what it drew inside a step that was interrupted', async () => {
    const waiting = await suspended(py('pawl.output(pawl.step("s", lambda: gate(str(uuid.uuid4()))))'));
    expect((await resume(pawl, waiting)).output).toBe(waiting.pendingApprovals[0].arguments.value);
  });

  it('goes on with a generator that it seeded, past a step that drew from it', async () => {
    const run = await resumed(
      py(`
random.seed(42)
inside = pawl.step("s", random.random)
gate()
pawl.output([inside, random.random()])`),
    );
    expect(run.output).toEqual([0.6394267984578837, 0.025010755222666936]);
  });

  it.each([
    [
      'Python',
      py(
        'rounds, end = 0, time.time() + 0.5\nwhile time.time() < end: rounds += 1\npawl.output(gate(rounds) == rounds)',
      ),
    ],
    [
      'TypeScript',
      ts(
        'let rounds = 0;\nfor (const end = performance.now() + 500; performance.now() < end; ) rounds++;\npawl.output((await gate(rounds)) === rounds);',
      ),
    ],
  ])('goes as often round a busy loop, which costs the journal little, in %s', async (_, files) => {
    const run = await resumed(files);
    expect(run).toMatchObject({ error: null, output: true });
    const [{ bytes }] = await pawl.sql(
      'select sum(length(detail::text))::int as bytes from pawl.run_journal where run_id = $1',
      [run.id],
    );
    expect(bytes).toBeLessThan(500_000);
  });

  it.each([
    [
      'Python',
      py(
        'def now(): return [time.time() * 1000, time.monotonic() * 1000]\nbefore = now()\ntime.sleep(0.2)\ngate()\npawl.output([before, now()])',
      ),
    ],
    [
      'TypeScript',
      ts(
        'const now = () => [Date.now(), performance.now()];\nconst before = now();\nawait sleep(200);\nawait gate();\npawl.output([before, now()]);',
      ),
    ],
  ])('has the real time after the wait, and a monotonic clock that skips it, in %s', async (_, files) => {
    const waiting = await suspended(files);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const approvedAt = Date.now();
    const [before, after] = (await resume(pawl, waiting)).output;
    expect(before[0]).toBeLessThan(approvedAt - 1000);
    expect(after[0]).toBeGreaterThanOrEqual(approvedAt);
    expect(after[1] - before[1]).toBeGreaterThanOrEqual(199);
    expect(after[1] - before[1]).toBeLessThan(after[0] - before[0] - 1000);
  });
});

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
      setTimeout(sendJson, url === '/orders/slow' ? 400 : 0, response, { json });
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

describe('random values', () => {
  it('are drawn once: by no other run, thread, process, step or later attempt', async () => {
    const agent = await granted(
      pawl,
      py(`
import multiprocessing
def draw(_=None): return [os.urandom(8).hex(), random.random()]
drawn = [draw(), *ThreadPoolExecutor(2).map(draw, range(2)), *multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1).map(draw, range(2), 1)]
drawn += [pawl.step("s", draw) for _ in range(2)]
gate()
pawl.output(sum([*drawn, draw()], []))`),
      specs(),
    );
    const outputs = [];
    for (let run = 0; run < 3; run++)
      outputs.push(...(await resume(pawl, await agent.run({}, GATED_RUN))).output);
    expect(new Set(outputs).size).toBe(3 * 16);
  });

  it('come from a fresh key once the run takes another path', async () => {
    const waiting = await suspended(
      py(`
nonces = []
for id in "same", unrepeatable():
    nonces.append(os.urandom(8).hex())
    pawl.call("tool.shop.order", {"id": id})
pawl.call("tool.shop.order", {"id": "after", "nonce": os.urandom(8).hex()})
gate(nonces)`),
    );
    const run = await resume(pawl, waiting);
    const nonces = shop.lines().filter((line) => line.includes('nonce'));
    expect([run.error, nonces.length, new Set(nonces).size]).toEqual([null, 2, 2]);
  });

  it('are in no entry that the API shows, and their key is not in the database', async () => {
    const run = await suspended(ts('await gate(Math.random() < 2);'));
    expect((await journalOf(pawl, run.id)).map(({ detail }) => detail.seen)).toEqual([undefined]);
    const [{ key }] = await pawl.sql(
      `select detail->'seen'->>'key' as key from pawl.run_journal where run_id = $1`,
      [run.id],
    );
    expect(key).toMatch(/^\w{12}\.[\w+/=]{100,}$/);
  });
});

describe('a replay that meets a call which matches nothing', () => {
  it('asks the model anew, and the journal says so', async () => {
    const run = await resumed(
      py('topic = unrepeatable()\nanswer = ask(topic)\ngate()\npawl.output(answer == "re: " + topic)'),
    );
    expect(run.output).toBe(true);
    const calls = (await journalOf(pawl, run.id)).filter(({ type }) => type === 'CALL');
    expect(calls.map(({ uses, detail }) => [uses.split('.')[0], detail.anew])).toEqual([
      ['model', undefined],
      ['model', true],
      ['tool', undefined],
    ]);
  });

  it.each([
    [
      'an earlier side effect',
      'pawl.call("tool.shop.note", {"same": 1, "value": unrepeatable()})\ngate()',
      ['POST /notes'],
    ],
    ['the approved call', 'gate(unrepeatable())', []],
  ])('fails at %s, repeats nothing, and shows what differs', async (_, code, sent) => {
    expect((await resumed(py(code))).error).toEqual({
      code: 'REPLAY_DIVERGED',
      message: expect.stringMatching(
        /nearest is call 1 in its journal, to tool\.shop\.\w+: arguments\.value was "\w{16}", and is now "\w{16}"\. /,
      ),
    });
    expect(shop.lines()).toEqual(sent);
  });

  it('fails when it ends without the side effect that it had made, and says where it went astray', async () => {
    shop.handle = (_, response) => sendJson(response, shop.seen.length === 1);
    expect(
      (await resumed(py('if pawl.call("tool.shop.order", {"id": unrepeatable()}): gate()'))).error,
    ).toEqual({
      code: 'REPLAY_DIVERGED',
      message: expect.stringMatching(/never called tool\.shop\.refund.*arguments\.id was/),
    });
  });
});

it.each([
  ['Python', py('pawl.step("save", lambda: open("/tmp/a", "w").write("a"))\ngate()\nopen("/tmp/a")')],
  [
    'TypeScript',
    ts(
      "const fs = await import('node:fs');\nawait pawl.step('save', () => fs.writeFileSync('/tmp/a', 'a'));\nawait gate();\nfs.readFileSync('/tmp/a');",
    ),
  ],
])('says why a file that a finished step wrote is gone, in %s', async (_, files) => {
  expect((await resumed(files)).error).toEqual({
    code: 'AGENT_ERROR',
    message: expect.stringMatching(/\/tmp\/a.*finished steps such as "save" are not run again/),
  });
});
