import type { MockInstance } from 'vitest';
import { randomUUID } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { join } from 'node:path';
import { Sandbox, type Launch, type Outcome } from '../../src/sandbox/index.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { hurry } from '../support/triggers.js';
import { until } from '../support/until.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables(), logger: false }));

type Runtime = 'PYTHON' | 'NODE';
type Start = (launch: Launch) => Promise<Outcome>;

/** Files that need a package which no earlier test has installed. */
async function needingAPackage(runtime: Runtime, fields: object = {}): Promise<Record<string, string>> {
  const name = `lib${randomUUID().slice(0, 8)}`;
  if (runtime === 'PYTHON') index.wheel(name, '1.0.0');
  else index.tarball(name, '1.0.0', fields);
  await pawl.must('packageAllow', { runtime, specs: [name] });
  return runtime === 'PYTHON'
    ? { 'agent.py': `import ${name}`, 'requirements.txt': name }
    : { 'agent.ts': `import '${name}';`, 'package.json': JSON.stringify({ dependencies: { [name]: '1' } }) };
}

/** Stands between the first installer that starts and its real sandbox. */
function meddleWithInstaller(meddle: (launch: Launch, start: Start) => Promise<Outcome>) {
  const sandbox = pawl.get(Sandbox);
  const prepare = sandbox.prepare.bind(sandbox);
  const spy = vi.spyOn(sandbox, 'prepare').mockImplementation(async (spec) => {
    const prepared = await prepare(spec);
    if (!spec.work) return prepared;
    spy.mockRestore();
    const start: Start = (launch) => prepared.start(launch);
    return { start: (launch) => meddle(launch, start), discard: () => prepared.discard() };
  });
}

/** The version once its build has ended, with no wait between the tries. */
async function deploy(runtime: Runtime, files: Record<string, string>) {
  const { version } = await (await pawl.createAgent(runtime)).deploy(files, { wait: false });
  return until(async () => {
    await hurry(pawl, 'deploy');
    const now = await pawl.query(`{ version(id: "${version.id}") { status buildLog errors { code } } }`);
    return now.status !== 'BUILDING' && now;
  });
}

describe.each(['PYTHON', 'NODE'] as const)('a %s build', (runtime) => {
  it('has no connection to the mirror timed out, since a busy server would then drop a waiting request', async () => {
    const files = await needingAPackage(runtime);
    const timers: MockInstance[] = [];
    meddleWithInstaller((launch, start) => {
      const onConnection = (socket: Socket) => {
        timers.push(vi.spyOn(socket, 'setTimeout'));
        launch.onConnection!(socket);
      };
      return start({ ...launch, onConnection });
    });
    expect(await deploy(runtime, files)).toMatchObject({ status: 'ACTIVE' });
    expect(timers.length).toBeGreaterThan(0);
    expect(timers.flatMap(({ mock }) => mock.calls).filter(([ms]) => ms > 0)).toEqual([]);
  });

  it('is tried again when its installer loses every connection to the mirror', async () => {
    const files = await needingAPackage(runtime);
    const onConnection = (socket: Socket) => socket.once('data', () => socket.destroy());
    meddleWithInstaller((launch, start) => start({ ...launch, onConnection }));
    expect(await deploy(runtime, files)).toMatchObject({
      status: 'ACTIVE',
      buildLog: expect.stringContaining('interrupted by a fault inside Pawl'),
    });
  });
});

it.each([
  ['is killed', '', 'It exited with code 137.'],
  ['finds the disk full', 'ERROR: [Errno 28] No space left on device\n', 'It exited with code 1.'],
])('tries a build again when its installer %s', async (_, printed, message) => {
  const files = await needingAPackage('PYTHON');
  meddleWithInstaller(async (launch, start) => {
    await start({ ...launch, args: ['--no-such-option'] });
    launch.onLog(Buffer.from(printed));
    return { failure: { code: 'AGENT_ERROR', message } };
  });
  expect(await deploy('PYTHON', files)).toMatchObject({ status: 'ACTIVE' });
});

it('makes no layer without an optional package that the mirror has lost', async () => {
  index.tarball('native-part', '1.0.0');
  const files = await needingAPackage('NODE', { optionalDependencies: { 'native-part': '1' } });
  const [{ digest }] = await pawl.sql(`select digest from pawl.packages where name = 'native-part'`);
  const file = join(pawl.dataDir, 'blobs', digest);
  rmSync(file);
  const agent = await pawl.deployed({ ...files, 'agent.ts': "import 'native-part';" });
  expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED' });
});

it.each(['PYTHON', 'NODE'] as const)(
  'runs and builds with %s packages once every blob is lost',
  async (runtime) => {
    const files = await needingAPackage(runtime);
    const agent = await pawl.deployed(files);
    const loseAll = () => {
      for (const part of ['blobs', 'cache']) rmSync(join(pawl.dataDir, part), { recursive: true });
    };
    loseAll();
    expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED' });
    loseAll();
    expect(await deploy(runtime, files)).toMatchObject({ status: 'ACTIVE' });
  },
);

it('refuses a deploy whose optional package has been revoked, and names it', async () => {
  index.tarball('withdrawn', '1.0.0');
  const files = await needingAPackage('NODE', { optionalDependencies: { withdrawn: '1' } });
  await pawl.must('packageRevoke', { runtime: 'NODE', name: 'withdrawn' });
  const { userErrors } = await (await pawl.createAgent('NODE')).deploy(files);
  expect(userErrors).toMatchObject([{ code: 'REVOKED', field: 'withdrawn' }]);
});

it('takes neither an alias nor an optional package for one that was dropped', async () => {
  for (const name of ['real', 'extra']) index.tarball(name, '1.0.0');
  const fields = { dependencies: { alias: 'npm:real@1' }, optionalDependencies: { extra: '1' } };
  expect(await deploy('NODE', await needingAPackage('NODE', fields))).toMatchObject({ status: 'ACTIVE' });
});

it('does without an optional peer that two packages name, and nobody has allowed', async () => {
  const naming = (range: string) => ({
    peerDependencies: { socket: range },
    peerDependenciesMeta: { socket: { optional: true } },
  });
  index.tarball('socket', '8.0.0');
  index.tarball('client', '1.0.0', naming('^8'));
  const { peerDependencies, ...meta } = naming('>=7');
  const fields = { ...meta, peerDependencies: { client: '1', ...peerDependencies } };
  expect(await deploy('NODE', await needingAPackage('NODE', fields))).toMatchObject({ status: 'ACTIVE' });
});

it('has a run and a build wait for a blob store that fails more often than a job has tries', async () => {
  const agent = await pawl.deployed({ 'agent.py': `print("${randomUUID()}")` });
  const folder = join(pawl.dataDir, 'blobs');
  rmSync(join(pawl.dataDir, 'cache'), { recursive: true });
  renameSync(folder, `${folder}-away`);
  writeFileSync(folder, 'not a folder');
  const { run } = await agent.dispatch();
  const { version } = await agent.deploy({ 'agent.py': `print("${randomUUID()}")` }, { wait: false });
  const waits = async () =>
    (await pawl.query(`{ version(id: "${version.id}") { buildLog } }`)).buildLog.split('blob store failed');
  const hurryBoth = () => Promise.all([hurry(pawl, 'run'), hurry(pawl, 'deploy')]);
  await until(async () => (await hurryBoth(), (await waits()).length > 6));
  expect((await pawl.run(run.id)).status).not.toBe('FAILED');

  rmSync(folder);
  renameSync(`${folder}-away`, folder);
  await hurryBoth();
  expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'SUCCEEDED' });
  expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
});
