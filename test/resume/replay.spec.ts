import type { ServerResponse } from 'node:http';
import { Endings } from '../../src/runs/index.js';
import {
  GATED_RUN,
  granted,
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
import { takeJobsAway } from '../support/jobs.js';
import { useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl({ variables: { ...LOOPBACK.variables, PAWL_REPLAY_PATIENCE_SECONDS: '2' } });
const vendor = useModelServer();
const shop = useRecordingServer();
const specs = (more: object = {}) => ({ ...vendor.granting(), tools: { shop: shopAt(shop.url) }, ...more });
const resumed = async (files: Record<string, string>, more?: object) =>
  resume(pawl, await runGranted(pawl, files, specs(more)));
const PY_GATE = 'pawl.call("tool.shop.refund", {"amount": 1})';
const TS_GATE = "await pawl.call('tool.shop.refund', { amount: 1 });";

it('gives equal calls their own answers, by occurrence, and replays failures too', async () => {
  shop.handle = (_, response) => sendJson(response, shop.seen.length, shop.seen.length === 2 ? 500 : 200);
  const poll = 'attempt("tool.shop.order", {"id": 1})';
  expect(
    (await resumed(python(`pawl.output([${poll}, ${poll}, ${poll}, ${PY_GATE}, ${poll}])`))).output,
  ).toEqual([1, 'TOOL_ERROR', 3, 4, 5]);
});

it('matches calls in any order', async () => {
  const run = await resumed(
    python(`
import ssl
numbers = sorted(range(20), key=lambda _: ssl.RAND_bytes(4))
answers = {n: pawl.call("tool.shop.note", {"n": n})["json"]["n"] for n in numbers}
${PY_GATE}
pawl.output(all(n == answer for n, answer in answers.items()))`),
  );
  expect(run.output).toBe(true);
  expect(shop.seen).toHaveLength(21);
});

it('records the calls that are out before it suspends', async () => {
  let held: ServerResponse | undefined;
  shop.handle = ({ url }, response) =>
    url === '/notes' ? (held = response) : void until(() => held).then(() => sendJson(response, 'ok'));
  const agent = await granted(
    pawl,
    node(
      `const slow = pawl.call('tool.shop.note'); await pawl.call('tool.shop.order', { id: 1 }); ${TS_GATE} pawl.output(await slow);`,
    ),
    specs(),
  );
  const { run } = await agent.dispatch();
  await until(async () => (await journalOf(pawl, run.id)).some(({ type }) => type === 'APPROVAL'));
  expect(await pawl.run(run.id)).toMatchObject({ status: 'RUNNING' });
  sendJson(held!, 'late');
  expect(await resume(pawl, await pawl.waitForRun(run.id, GATED_RUN))).toMatchObject({ output: 'late' });
  expect(shop.seen).toHaveLength(3);
});

describe('a step', () => {
  it.each([
    [
      'Python',
      python(`
import asyncio
from concurrent.futures import ThreadPoolExecutor
def work():
    with ThreadPoolExecutor() as pool:
        pool.submit(pawl.call, "tool.shop.note", {"id": os.urandom(8).hex()}).result()
    fetch(pawl.tool_url("shop") + "/notes", {"id": os.urandom(8).hex()})
    return pawl.step("inner", lambda: ask(os.urandom(8).hex()))
async def later():
    return os.urandom(8).hex()
values = [pawl.step("work", work), pawl.step("work", work), asyncio.run(pawl.step("later", later))]
pawl.output(pawl.call("tool.shop.refund", {"amount": 1, "values": values})["json"]["values"] == values)`),
    ],
    [
      'TypeScript',
      node(`
async function work() {
  await pawl.call('tool.shop.note', { id: Math.random() });
  await fetch(pawl.toolUrl('shop') + '/notes', { method: 'POST', body: JSON.stringify({ id: Math.random() }) });
  return pawl.step('inner', () => ask(String(Math.random())));
}
const values = await Promise.all([pawl.step('a', work), pawl.step('b', work), pawl.step('nothing', () => {})]);
const { json } = await pawl.call('tool.shop.refund', { amount: 1, values: values.slice(0, 2) });
pawl.output(json.values.join() === values.slice(0, 2).join() && values[2] === undefined);`),
    ],
  ])('runs once in %s, and answers for the calls inside it', async (_, files) => {
    expect(await resumed(files)).toMatchObject({ error: null, output: true });
    expect([shop.seen.length, vendor.seen.length]).toEqual([5, 2]);
  });

  it('that was cut short runs again, and its calls are replayed', async () => {
    const run = await resumed(
      python(
        `pawl.output(pawl.step("pay", lambda: [pawl.call("tool.shop.note")["url"], ${PY_GATE}["url"]]))`,
      ),
    );
    expect(run.output).toEqual(['/notes', '/refunds']);
    expect(shop.seen).toHaveLength(2);
  });

  it('does not answer for a later call that only looks like one of its own', async () => {
    const note = 'pawl.call("tool.shop.note")';
    expect(await resumed(python(`pawl.step("s", lambda: ${note})\n${PY_GATE}\n${note}`))).toMatchObject({
      error: null,
    });
    expect(shop.lines()).toEqual(['POST /notes', 'POST /refunds', 'POST /notes']);
  });

  it('is not taken to have made a call that only ran beside it', async () => {
    const note = "fetch(pawl.toolUrl('shop') + '/notes', { method: 'POST', body: '{}' })";
    const files = node(`
const begun = {};
begun.promise = new Promise((resolve) => (begun.resolve = resolve));
const beside = begun.promise.then(() => ${note});
await pawl.step('wait', async () => { begun.resolve(); await beside; });
begun.resolve();
await beside;
${TS_GATE}`);
    expect(await resumed(files)).toMatchObject({ error: null });
    expect(shop.lines()).toEqual(['POST /notes', 'POST /refunds']);
  });

  it('is not replayed when another of its name ran at the same time', async () => {
    const files = node(`
let begun = 0;
const work = async () => { for (begun++; begun < 2; ) await new Promise((resolve) => setTimeout(resolve, 5)); };
await Promise.all([pawl.step('same', work), pawl.step('same', work)]);
${TS_GATE}`);
    expect((await resumed(files)).error).toEqual({
      code: 'REPLAY_DIVERGED',
      message: expect.stringContaining('"same"'),
    });
  });

  it('names the part of its value that JSON cannot hold', async () => {
    const { error } = await runGranted(pawl, python('pawl.step("s", lambda: {"when": {1}})'), {});
    expect(error.message).toMatch(/NOT_JSON: .*step 's'\.when is a set/);
  });
});

it('logs each line once over two resumes, and loses none', async () => {
  const files = python(`
print("started at", time.time())
pawl.step("s", lambda: print("working"))
print("working")
for _ in range(2):
    print("asking... ", end="")
    ${PY_GATE}
    print("done")
    print("working")`);
  const { logText } = await resume(pawl, await resumed(files));
  expect(logText).toMatch(/^started at [\d.]+\nworking\nworking\n(asking\.\.\. done\nworking\n){2}$/);
});

describe('the time budget', () => {
  const limited = { policy: { execution: { maxWallClockSeconds: 200 } } };

  it('does not count the wait for a decision', async () => {
    const run = await runGranted(pawl, python(PY_GATE), specs(limited));
    await pawl.sql(`update pawl.agent_runs set started_at = now() - interval '3 days' where id = $1`, [
      run.id,
    ]);
    expect(await resume(pawl, run)).toMatchObject({ status: 'SUCCEEDED' });
  });

  it('is not spent again on the replay', async () => {
    const run = await runGranted(pawl, python(`time.sleep(0.3)\n${PY_GATE}`), specs(limited));
    const [{ usedMs }] = await pawl.sql('select used_ms from pawl.agent_runs where id = $1', [run.id]);
    expect(Number(usedMs)).toBeGreaterThanOrEqual(300);
    // Less is left than the replay sleeps, and yet it gets to the call.
    await pawl.sql('update pawl.agent_runs set used_ms = 199950 where id = $1', [run.id]);
    await resume(pawl, run);
    expect((await journalOf(pawl, run.id))[2]).toMatchObject({ type: 'CALL', attempt: 2 });
  });

  it('ends a resumed run when what is left runs out', async () => {
    const run = await runGranted(pawl, python(`${PY_GATE}\ntime.sleep(150)`), specs(limited));
    await pawl.sql('update pawl.agent_runs set used_ms = 199900 where id = $1', [run.id]);
    expect((await resume(pawl, run)).error).toEqual({
      code: 'TIMEOUT',
      message: expect.stringContaining('maxWallClockSeconds'),
    });
  });

  it("follows the agent's own constraint", async () => {
    const run = await runGranted(pawl, python('time.sleep(150)'), {
      agent: { constraints: { timeoutSeconds: 1 } },
    });
    expect(run.error).toEqual({
      code: 'TIMEOUT',
      message: expect.stringContaining('constraints.timeoutSeconds'),
    });
  });
});

it('lets a worker that has been overtaken send nothing more, though no signal told it', async () => {
  let held: ServerResponse | undefined;
  shop.handle = (_, response) => (held = response);
  const { run } = await (
    await granted(pawl, python('for n in range(2): attempt("tool.shop.note", {"n": n})'), specs())
  ).dispatch();
  await until(() => held);
  await pawl.sql('update pawl.agent_runs set attempt = 2 where id = $1', [run.id]);
  const finish = vi.spyOn(pawl.get(Endings), 'finish');
  sendJson(held!, 'ok');
  await until(() => finish.mock.calls.length);
  await finish.mock.results[0]!.value;
  finish.mockRestore();
  expect(await journalOf(pawl, run.id)).toMatchObject([{ type: 'CALL' }, { type: 'RESULT', attempt: 1 }]);
  expect(await pawl.run(run.id)).toMatchObject({ status: 'RUNNING', attempt: 2 });
  expect(shop.seen).toHaveLength(1);
});

it('makes each side effect once when two workers recover a run whose own worker is still alive', async () => {
  shop.handle = (_, response) => shop.seen.length !== 2 && sendJson(response, 'ok');
  const files = python(`
pawl.call("tool.shop.note", {"n": 1})
pawl.call("tool.shop.order", {"id": 1})
pawl.output(pawl.call("tool.shop.note", {"n": 2}))`);
  const { run } = await (await granted(pawl, files, specs())).dispatch();
  await until(() => shop.seen.length === 2);
  await Promise.all([pawl.sibling(), pawl.sibling()]);
  await takeJobsAway(pawl, 'runs');
  expect(await pawl.waitForRun(run.id, 'output attempt journalFault')).toEqual({
    output: 'ok',
    // The second begins again if the first still journals, after that was read, that its call was cut.
    attempt: expect.toBeOneOf([2, 3]),
    journalFault: null,
  });
  expect(shop.lines()).toEqual(['POST /notes', 'GET /orders/1', 'GET /orders/1', 'POST /notes']);
});
