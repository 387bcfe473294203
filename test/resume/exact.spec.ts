import {
  granted,
  GATED_RUN,
  journalOf,
  LOOPBACK,
  resume,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { answerAsVendor, useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { py, ts } from './gated.js';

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

  it('makes the same archives of files that the kernel has stamped anew', async () => {
    const run = await resumed(
      py(`import shutil
os.mkdir("out"), open("out/a.txt", "w").close()
for path in "out/a.txt", "out": os.utime(path, (0, 1e9 + int(unrepeatable()[:6], 16)))
gate([open(shutil.make_archive("all", kind, "out"), "rb").read().hex() for kind in ("zip", "gztar")])`),
    );
    expect(run).toMatchObject({ error: null, attempt: 2 });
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
