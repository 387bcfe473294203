import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { Database } from '../../src/platform/database/index.js';
import { codesOf } from '../support/client.js';
import { jobsDone } from '../support/jobs.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const ECHO = 'import pawl\npawl.output(pawl.params)\n';
const SLEEPER = { 'agent.py': 'import time\nprint("asleep")\ntime.sleep(100)' };

describe('params', () => {
  it('are checked against the version that the run binds, with every fault at once', async () => {
    const declared =
      'PARAMS = [{"name": "count", "type": "integer", "required": True}, {"name": "loud", "type": "boolean", "default": False}]\n';
    const agent = await pawl.deployed({ 'agent.py': declared + ECHO });
    expect(await agent.run({ count: '5' })).toMatchObject({ output: { count: 5, loud: false } });
    expect((await agent.dispatch({ params: { count: 5.5, extra: 1 } })).userErrors).toMatchObject([
      { code: 'PARAM_INVALID', field: 'count' },
      { code: 'PARAM_UNKNOWN', field: 'extra' },
    ]);
    await agent.deploy({ 'agent.py': ECHO });
    expect(await agent.run({ extra: [1, { a: '\0' }] })).toMatchObject({
      output: { extra: [1, { a: '\0' }] },
    });
  });

  it.each([
    [[1], 'INVALID_INPUT'],
    [{ id: 2 ** 60 }, 'NOT_JSON'],
    [{ text: 'x'.repeat(2 ** 20) }, 'LIMIT_EXCEEDED'],
  ])('are refused when they cannot be kept as they are (%#)', async (params, code) => {
    expect(codesOf(await (await pawl.deployed({ 'agent.py': ECHO })).dispatch({ params }))).toEqual([code]);
  });
});

it('starts one run for one idempotency key, however the requests race', async () => {
  const agent = await pawl.deployed({ 'agent.py': ECHO });
  const repeat = (params: object) => agent.dispatch({ params, idempotencyKey: 'order-1', wait: true });
  const runs = await Promise.all(Array.from({ length: 8 }, () => repeat({ a: 'cut \ud83d', b: 2 })));
  expect(new Set(runs.map(({ run }) => run.id)).size).toBe(1);
  await agent.deploy({ 'agent.py': 'PARAMS = []' });
  expect((await repeat({ b: 2, a: 'cut \ud83d' })).run).toEqual(runs[0].run);
  expect(codesOf(await repeat({ a: 2 }))).toEqual(['IDEMPOTENCY_CONFLICT']);
});

it('streams a log while the run is alive, from another server too, and ends with it', async () => {
  const other = await pawl.sibling({ worker: false });
  const { run } = await (await pawl.deployed(SLEEPER)).dispatch();
  let log = '';
  for await (const { text } of other.subscribe(
    'subscription ($id: ID!) { runLogs(id: $id) { text } }',
    run,
  )) {
    log += text;
    if (log.endsWith('\n')) await other.must('runCancel', { id: run.id });
  }
  expect(log).toBe('asleep\n');
  expect(await other.run(run.id)).toMatchObject({ status: 'CANCELLED' });
});

it('waits on an event, and does not poll', async () => {
  const quiet = await startPawl();
  const agent = await quiet.deployed({ 'agent.py': 'import time\ntime.sleep(1.5)' });
  const reads = vi.spyOn(quiet.get(Database), 'rows');
  expect(await agent.run({}, 'status')).toEqual({ status: 'SUCCEEDED' });
  const ofRuns = reads.mock.calls.filter(([statement]) =>
    /"select.*agent_runs/.test(JSON.stringify(statement)),
  );
  expect(ofRuns).toHaveLength(2);
});

describe('cancel', () => {
  it('ends the whole process tree, and keeps the log', async () => {
    const seconds = `${randomInt(1e6, 1e7)}`;
    const alive = () =>
      execFileSync('sh', ['-c', 'cat /proc/[0-9]*/cmdline 2>/dev/null; true']).includes(`sleep\0${seconds}`);
    const code = `import subprocess\nsubprocess.Popen(["sleep", "${seconds}"], start_new_session=True)\n${SLEEPER['agent.py']}`;
    const { run } = await (await pawl.deployed({ 'agent.py': code })).dispatch();
    await until(async () => alive() && (await pawl.run(run.id)).logText);
    expect(await pawl.must('runCancel', { id: run.id }, 'run { status logText }')).toMatchObject({
      run: { status: 'CANCELLED', logText: 'asleep\n' },
    });
    expect(alive()).toBe(false);
  });

  it('keeps a queued run from ever starting, and leaves an ended one alone', async () => {
    const own = await startPawl();
    const agent = await own.deployed(saying('done'));
    const ended = await agent.run();
    await own.restart({ worker: false });
    const { run } = await agent.dispatch();
    await own.must('runCancel', { id: run.id });
    await own.restart({ worker: true });
    await jobsDone(own);
    expect(await own.run(run.id)).toMatchObject({ status: 'CANCELLED', attempt: 0 });
    expect(codesOf(await own.mutate('runCancel', { id: ended.id }))).toEqual(['RUN_ENDED']);
  });
});

it('holds a log to its limit across attempts', async () => {
  const own = await startPawl({ variables: { PAWL_MAX_LOG_MIB: '1' } });
  const code = 'import ssl, pawl\nprint(ssl.RAND_bytes(450_000).hex())\npawl.call("tool.gated.go", {})';
  const agent = await own.deployed({ 'agent.py': code });
  const tools = { gated: { type: 'mock', safety: { requiresApproval: true } } };
  await applyProject(own, projectOf({ tools, agents: { [agent.name]: { tools: ['gated'] } } }));
  const { id, pendingApprovals } = await agent.run({}, 'id pendingApprovals { id }');
  await own.must('approvalDecide', { id: pendingApprovals[0].id, decision: 'APPROVE' });
  const { status, logText } = await own.waitForRun(id);
  expect(status).toBe('SUCCEEDED');
  expect(logText).toContain('bytes dropped over the log limit');
  expect(logText.length).toBeLessThan(2 ** 20 + 100);
});

it('pages runs, newest first', async () => {
  const agent = await pawl.deployed({ 'agent.py': ECHO });
  for (const n of [1, 2, 3]) await agent.run({ n });
  const page = async (after: string) =>
    (
      await agent.read(
        `runs(first: 2, after: "${after}") { nodes { output } pageInfo { hasNextPage endCursor } }`,
      )
    ).runs;
  const first = await page('');
  expect(first).toMatchObject({
    nodes: [{ output: { n: 3 } }, { output: { n: 2 } }],
    pageInfo: { hasNextPage: true },
  });
  expect(await page(first.pageInfo.endCursor)).toMatchObject({
    nodes: [{ output: { n: 1 } }],
    pageInfo: { hasNextPage: false },
  });
});
