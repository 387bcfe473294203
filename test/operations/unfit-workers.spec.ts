import { execSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { SideProcess } from '../../src/platform/aside/side-process.js';
import { LoopShare } from '../../src/platform/index.js';
import { SandboxUnavailableError, type Sandbox } from '../../src/sandbox/index.js';
import { startWorker } from '../../src/server/worker.js';
import { folderOf } from '../support/folders.js';
import { granted, LOOPBACK, python, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { saying, startPawl, TEST_VARIABLES, type TestPawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';
import { makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';

const shop = useRecordingServer();
beforeEach(() => void (shop.handle = (_, response) => sendJson(response, 'noted')));

const NOTING = python('pawl.output(pawl.call("tool.shop.note", {"n": 1}))');
const withKeys = (...keys: string[]) => ({
  variables: { ...LOOPBACK.variables, PAWL_ENCRYPTION_KEYS: keys.map((key) => key.repeat(32)).join() },
});

const waiting = (pawl: TestPawl, id: string) =>
  until(async () => {
    const run = await pawl.run(id, 'status attempt waitingFor');
    return (run.waitingFor || !['QUEUED', 'RUNNING'].includes(run.status)) && run;
  });
const buildWaits = (pawl: TestPawl) =>
  until(async () => (await pawl.sql(`select from pawl.agent_versions where build_log ~ 'Waiting'`)).length);
const failuresOf = (pawl: TestPawl) => pawl.sql('select failures from pawl.turns where owner is not null');

it('leaves Python to the others if it has none, says so, and takes it up once it has', async () => {
  const pawl = await startPawl();
  const agent = await pawl.deployed(saying('one'));
  const script = await pawl.createAgent('NODE');
  await pawl.restart({ worker: false });
  const interpreter = join(folderOf(), 'python');
  const worker = await startWorker({
    database: pawl.database,
    host: '127.0.0.1',
    port: 0,
    logger: false,
    variables: {
      ...TEST_VARIABLES,
      AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
      PAWL_DATA_DIR: pawl.dataDir,
      PAWL_PYTHON: interpreter,
    },
  });
  try {
    const readiness = await fetch(`${worker.url}/readyz`);
    expect([readiness.status, await readiness.json()]).toMatchObject([503, { checks: { fit: false } }]);
    const cause = expect.stringContaining(`Cannot use ${interpreter}`);
    expect(await pawl.query('{ workers { lacks { need cause } } }')).toEqual([
      { lacks: [{ need: 'sandbox:PYTHON', cause }] },
    ]);

    const [{ run }, { run: unwanted }] = [await agent.dispatch(), await agent.dispatch()];
    const { version } = await agent.deploy(saying('two'), { wait: false });
    expect(await waiting(pawl, run.id)).toEqual({ status: 'QUEUED', attempt: 0, waitingFor: cause });
    await buildWaits(pawl);
    await script.deploy({ 'agent.ts': "import { output } from 'pawl/agent';\noutput('node');" });
    expect(await script.run()).toMatchObject({ output: 'node' });
    await pawl.must('runCancel', { id: unwanted.id });
    await until(async () => (await failuresOf(pawl)).length === 2);
    expect(await failuresOf(pawl)).toEqual([{ failures: 0 }, { failures: 0 }]);

    symlinkSync(execSync(`python3 -c 'import sys; print(sys.executable)'`).toString().trim(), interpreter);
    expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'one', attempt: 1 });
    expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
    expect((await fetch(`${worker.url}/readyz`)).status).toBe(200);
  } finally {
    await worker.app.close();
  }
});

it.each([
  ['its sandbox breaks', new SandboxUnavailableError('It broke.')],
  ['its disk fills', Object.assign(new Error('It broke.'), { code: 'ENOSPC' })],
])('hands back a run and a build when %s, and still serves the API', async (_, fault) => {
  let broken = false;
  const sandbox = (standard: Sandbox): Sandbox => ({
    identify: (runtime) => standard.identify(runtime),
    prepare: (spec) => (broken ? Promise.reject(fault) : standard.prepare(spec)),
  });
  const pawl = await startPawl({ sandbox });
  const agent = await pawl.deployed(saying('one'));
  broken = true;
  const { run } = await agent.dispatch();
  const { version } = await agent.deploy(saying('two'), { wait: false });
  expect(await waiting(pawl, run.id)).toMatchObject({ status: 'QUEUED', waitingFor: 'It broke.' });
  await buildWaits(pawl);
  expect(await (await fetch(`${pawl.url}/readyz`)).json()).toMatchObject({
    ready: true,
    checks: { fit: false },
  });
  await pawl.sibling({ sandbox: undefined });
  expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'one' });
  expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
});

it('neither accepts nor takes a run with another key, though nothing is encrypted yet', async () => {
  const pawl = await startPawl(withKeys('a'));
  const agent = await granted(pawl, NOTING, { tools: { shop: shopAt(shop.url) } });
  await pawl.restart({ worker: false });
  const stranger = await pawl.sibling({ worker: true, ...withKeys('b') });
  expect((await agent.via(stranger).dispatch()).userErrors).toMatchObject([
    { code: 'KEY_UNAVAILABLE', message: expect.stringContaining("none of the installation's") },
  ]);
  expect(await pawl.sql('select from pawl.agent_runs')).toEqual([]);
  const { run } = await agent.dispatch();
  expect(await waiting(pawl, run.id)).toEqual({
    status: 'QUEUED',
    attempt: 0,
    waitingFor: expect.stringContaining('PAWL_ENCRYPTION_KEYS'),
  });
  await pawl.sibling({ worker: true });
  expect(await pawl.waitForRun(run.id, 'output journalFault')).toEqual({
    output: 'noted',
    journalFault: null,
  });
});

it('leaves a schedule to the others, rather than start a run that only its own key could sign', async () => {
  const pawl = await startPawl(withKeys('a'));
  await setSecret(pawl, 'TOKEN', 'a-long-enough-value');
  const tool = shopAt('', { http: { baseUrl: `${shop.url}?key=env:TOKEN` } });
  const agent = await granted(pawl, NOTING, { tools: { shop: tool } });
  await pawl.must('scheduleSet', { name: 'leap', agent: agent.name, cron: '0 0 29 2 *' });
  await pawl.restart({ worker: false });
  await pawl.sibling({ worker: true, ...withKeys('b') });
  await makeDue(pawl, 'leap');
  await until(async () => (await pawl.sql(`select from pawl.turns where needs <> '{}'`)).length);
  expect(await pawl.sql('select from pawl.agent_runs')).toEqual([]);

  await pawl.sibling({ worker: true });
  const { id } = await until(async () => (await pawl.sql('select id from pawl.agent_runs'))[0]);
  expect(await pawl.waitForRun(id)).toMatchObject({ output: 'noted' });
});

it('leaves a call to a worker that can decrypt its secret, which then sends it once', async () => {
  const pawl = await startPawl(withKeys('a'));
  await setSecret(pawl, 'TOKEN', 'a-long-enough-value');
  const tool = shopAt('', { http: { baseUrl: `${shop.url}?key=env:TOKEN` } });
  const agent = await granted(pawl, NOTING, { tools: { shop: tool } });
  await pawl.restart(withKeys('b', 'a'));
  await pawl.restart(withKeys('b'));
  const { run } = await agent.dispatch();
  expect(await waiting(pawl, run.id)).toMatchObject({ status: 'QUEUED' });
  await pawl.sibling(withKeys('b', 'a'));
  expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'noted' });
  expect(shop.lines()).toEqual(['POST /notes?key=a-long-enough-value']);
});

it.each(["a call's input", 'the output'])(
  'waits when the side process that checks %s cannot start',
  async (what) => {
    const pawl = await startPawl(LOOPBACK);
    const ofOutput = what === 'the output';
    const note = {
      method: 'POST',
      path: '/notes',
      safety: { trusted: true },
      schema: ofOutput ? undefined : { type: 'object' },
    };
    const agent = await granted(pawl, NOTING, {
      tools: { shop: shopAt(shop.url, { operations: { note } }) },
      agent: ofOutput ? { output: { schema: { type: 'string' } } } : {},
    });
    vi.spyOn(LoopShare.prototype, 'run').mockImplementation((_, __, aside) => aside());
    // One that an earlier test left running would not have to start.
    const { ready } = SideProcess.prototype;
    vi.spyOn(SideProcess.prototype, 'ready').mockImplementation(function (this: SideProcess) {
      this.stop();
      return ready.call(this);
    });
    const start = vi
      .spyOn(SideProcess.prototype as any, 'start')
      .mockRejectedValue(new Error('spawn EAGAIN'));
    const { run } = await agent.dispatch();
    expect(await waiting(pawl, run.id)).toMatchObject({
      status: 'QUEUED',
      waitingFor: expect.stringContaining('spawn EAGAIN'),
    });
    start.mockRestore();
    expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'noted' });
    expect(shop.lines()).toEqual(['POST /notes']);
  },
);
