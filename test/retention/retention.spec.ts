import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { ImageBuilder } from '../../src/builds/image-builder.js';
import { adminCaller, RetentionService, type BuildJob, type CheckedVersion } from '../../src/index.js';
import { Database } from '../../src/platform/database/index.js';
import { BlobStore, claimBlob } from '../../src/platform/storage/index.js';
import { VersionImages } from '../../src/versions/index.js';
import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { GATED_RUN, granted, node, resume } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, startPawl, type TestOptions, type TestPawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { leaveRunsQueued } from '../support/queued-runs.js';
import { until } from '../support/until.js';

const index = usePackageIndex();
beforeAll(() => ['1.0', '2.0'].forEach((version) => index.wheel('lib', version)));

const start = (variables: object = {}, options: TestOptions = {}) =>
  startPawl({ ...options, variables: { ...index.variables(), PAWL_KEEP_VERSIONS: '0', ...variables } });
const collect = async (pawl: TestPawl, dryRun = false) =>
  (await pawl.must('garbageCollect', { dryRun }, 'report { images blobs bytes runs snapshots deferred }'))
    .report;
const blobsOf = (pawl: TestPawl) => readdirSync(join(pawl.dataDir, 'blobs')).sort();
const ageBlobs = (pawl: TestPawl) =>
  pawl.sql(`update pawl.blobs set claimed_at = claimed_at - interval '2 days'`);
const allowLib = (pawl: TestPawl, version: string) =>
  pawl.must('packageAllow', { runtime: 'PYTHON', specs: [`lib==${version}`] });
const using = (version: string) => ({
  'agent.py': 'import pawl, lib, helper\npawl.output(lib.VERSION)\n',
  'helper.py': '',
  'requirements.txt': `lib==${version}`,
});

/** The numbers of the versions that have an image, each of which is checked to be whole. */
async function imagesOf({ client, name }: AgentClient) {
  const pawl = client as TestPawl;
  const versions = await pawl.sql(
    `select version_no, image_ref from pawl.agent_versions
     where image_ref is not null and agent_id = (select id from pawl.agents where name = $1) order by 1`,
    [name],
  );
  const parts = versions
    .flatMap(({ imageRef }) => imageRef.split(':').slice(-2))
    .filter((part) => part !== 'none');
  expect(blobsOf(pawl)).toEqual(expect.arrayContaining(parts));
  return versions.map(({ versionNo }) => versionNo);
}

async function restartWithNoCache(pawl: TestPawl) {
  await pawl.stop();
  rmSync(join(pawl.dataDir, 'cache'), { recursive: true });
  await pawl.start();
}

function gate() {
  let open!: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

it('keeps what is active, on trial, staged, recent or bound, and a dry run removes nothing', async () => {
  const pawl = await start({ PAWL_KEEP_VERSIONS: '2' });
  await leaveRunsQueued(pawl);
  const agent = await pawl.createAgent();
  const deploy = (number: number, options = {}) => agent.deploy(saying(`v${number}`), options);
  for (const number of [1, 2, 3, 4, 5, 6]) await deploy(number);
  const { run } = await agent.dispatch({ versionNumber: 2 });
  await pawl.sql(
    'insert into pawl.run_bindings (run_id, agent_id, version_id) select $1, agent_id, id from pawl.agent_versions where version_no = 3',
    [run.id],
  );
  await agent.rollBack(1);
  await deploy(7);
  await deploy(8, { activate: false });
  await deploy(9, { canary: { percent: 1 } });
  for (const number of [10, 11, 12]) await deploy(number, { activate: false });

  const before = blobsOf(pawl);
  const planned = await collect(pawl, true);
  expect(planned).toMatchObject({ images: 4, blobs: 4, runs: 0, snapshots: 0 });
  expect(blobsOf(pawl)).toEqual(before);
  expect(await collect(pawl)).toEqual(planned);
  expect(await imagesOf(agent)).toEqual([1, 2, 3, 7, 9, 10, 11, 12]);
  expect(blobsOf(pawl)).toHaveLength(before.length - 4);

  await pawl.must('agentArchive', { agent: agent.name });
  await collect(pawl);
  expect(await imagesOf(agent)).toEqual([2, 3, 7]);
  await expect(collect((await pawl.withScopes(['DEPLOY'])) as TestPawl)).rejects.toThrow('FORBIDDEN');
});

it("after 250 saves removes old images, keeps a suspended run's image and snapshot, and lets it end", async () => {
  const pawl = await start({
    PAWL_KEEP_VERSIONS: undefined,
    PAWL_KEEP_RUN_DAYS: '1',
    PAWL_KEEP_SNAPSHOT_DAYS: '1',
  });
  const code = node(`await pawl.call('tool.gated.anything');\npawl.output('v1');`);
  const agent = await granted(pawl, code, { tools: { gated: { type: 'mock' } } });
  const run = await agent.run({}, GATED_RUN);
  for (let save = 0; save < 250; save++) succeeded(await agent.save(`console.log(${save});`));
  await applyProject(pawl, projectOf({}));
  await pawl.sql(`update pawl.changes set created_at = now() - interval '9 days'`);

  expect(await collect(pawl)).toMatchObject({ images: 240, blobs: 240, runs: 0, snapshots: 0 });
  expect(await imagesOf(agent)).toEqual([1, ...Array.from({ length: 10 }, (_, index) => 242 + index)]);
  await restartWithNoCache(pawl);
  const builds = vi.spyOn(ImageBuilder.prototype, 'build');
  expect(await resume(pawl, run)).toMatchObject({ status: 'SUCCEEDED', output: 'v1', superseded: true });
  expect(builds).not.toHaveBeenCalled();

  await pawl.sql(`update pawl.agent_runs set finished_at = now() - interval '2 days'`);
  expect(await collect(pawl)).toMatchObject({ images: 1, runs: 1, snapshots: 1 });
}, 300_000);

it('rebuilds a collected image from its lock for a rollback, and never takes the single-file path', async () => {
  const pawl = await start();
  await allowLib(pawl, '1.0');
  const agent = await pawl.deployed({ ...using('1.0'), 'requirements.txt': 'lib' });
  await allowLib(pawl, '2.0');
  await agent.deploy(using('2.0'));
  expect(await collect(pawl)).toMatchObject({ images: 1, blobs: 2 });
  expect(await agent.read('version(number: 1) { imageRef legacy }')).toEqual({
    version: { imageRef: null, legacy: false },
  });

  await restartWithNoCache(pawl);
  index.state.down = true;
  const rolledBack = await agent.rollBack(1).finally(() => (index.state.down = false));
  expect(rolledBack).toMatchObject({ activated: true, version: { status: 'ACTIVE' } });
  expect(await imagesOf(agent)).toEqual([1, 2]);
  expect(await agent.run()).toMatchObject({ output: '1.0', version: { number: 1 } });
});

it('leaves that rebuild to a worker, which does it once for two rollbacks', async () => {
  const pawl = await start();
  const agent = await pawl.deployed(saying('one'));
  await agent.deploy(saying('two'));
  await collect(pawl);
  await pawl.restart({ worker: false });
  const builds = vi.spyOn(ImageBuilder.prototype, 'build');
  const rollbacks = Promise.all([agent.rollBack(1), agent.rollBack(1)]);
  await until(
    async () =>
      (await pawl.sql('select from pawl.agent_versions where rebuild_started_at is not null')).length,
  );
  expect(builds).not.toHaveBeenCalled();
  await pawl.sibling({ worker: true });
  expect(await rollbacks).toMatchObject([{ activated: true }, { activated: true }]);
  expect(builds).toHaveBeenCalledTimes(1);
});

it('goes on serving when that rebuild fails', async () => {
  const pawl = await start();
  await allowLib(pawl, '1.0');
  const wheels = blobsOf(pawl);
  const agent = await pawl.deployed(using('1.0'));
  await agent.deploy(saying('two'));
  await collect(pawl);
  await pawl.get(BlobStore).remove(wheels[0]!);
  index.state.down = true;
  const refused = await agent.rollBack(1).finally(() => (index.state.down = false));
  expect(refused.userErrors).toMatchObject([{ stage: 'BUILD' }]);
  expect(await agent.run()).toMatchObject({ output: 'two' });
  await agent.deploy(saying('three'));
  expect(await collect(pawl)).toMatchObject({ images: 1, deferred: false });
});

it("keeps shared blobs, package files and single-file packages, and removes old single files' code", async () => {
  const pawl = await start();
  await allowLib(pawl, '1.0');
  await allowLib(pawl, '2.0');
  await pawl.get(BlobStore).put(Readable.from([Buffer.from('A blob of no known kind.')]));
  const [first, twin] = [await pawl.deployed(using('1.0')), await pawl.deployed(using('1.0'))];
  await first.deploy(saying('two'));
  await pawl.must('singleFilePackagesSet', { runtime: 'PYTHON', specs: ['lib==2.0'] });
  const legacy = await (await pawl.sibling({ flag: false, worker: false })).createAgent();
  await legacy.save('import lib');
  expect(await legacy.run()).toMatchObject({ status: 'SUCCEEDED' });

  expect(await collect(pawl)).toMatchObject({ images: 1, blobs: 0 });
  await ageBlobs(pawl);
  expect(await collect(pawl)).toMatchObject({ images: 0, blobs: 1 });
  expect(await imagesOf(twin)).toEqual([1]);
  expect(await legacy.run()).toMatchObject({ status: 'SUCCEEDED' });
});

it('keeps a part of an image that is also stored as another kind, and comes back to one that it could not remove', async () => {
  const pawl = await start();
  const agent = await pawl.deployed(saying('one'));
  await claimBlob(pawl.get(Database), 'ANOTHER', blobsOf(pawl)[0]!);
  for (const word of ['one', 'two', 'three']) await agent.deploy(saying(word));
  vi.spyOn(pawl.get(BlobStore), 'remove').mockRejectedValueOnce(new Error('The store is down.'));
  await expect(pawl.get(RetentionService).collect(adminCaller())).rejects.toThrow('The store is down.');
  await ageBlobs(pawl);
  expect(await collect(pawl)).toMatchObject({ blobs: 1 });
  expect(blobsOf(pawl)).toHaveLength(2);
});

describe('in a race', () => {
  it('leaves every image whole when saves, canaries, rollbacks, runs and collections go on at once', async () => {
    const pawl = await start();
    const agent = await pawl.deployed({ 'agent.ts': 'console.log(0);' });
    const files = (n: number) => ({ 'agent.ts': `console.log(${n % 3});` });
    const actions = [
      (n: number) => agent.deploy(files(n)),
      (n: number) => agent.deploy(files(n), { canary: { percent: 50, minRuns: 1 } }),
      (n: number) => agent.rollBack(1 + (n % 5)),
      async () => expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED' }),
      () => collect(pawl),
    ];
    const step = fc.tuple(fc.constantFrom(...actions), fc.nat(100));
    const clients = fc.sample(fc.array(step, { minLength: 20, maxLength: 20 }), { seed: 9, numRuns: 4 });
    await Promise.all(
      clients.map(async (steps) => {
        for (const [act, n] of steps) await act(n);
      }),
    );
    const { activeVersion } = await agent.read('activeVersion { number }');
    expect(await imagesOf(agent)).toContain(activeVersion.number);
    expect(Object.values(await agent.statuses())).not.toContain('FAILED');
  });

  it('leaves a layer that a build in flight has taken up', async () => {
    const [built, finish] = [gate(), gate()];
    const build = async (version: CheckedVersion, job: BuildJob) => {
      const image = await pawl.get(ImageBuilder).build(version, job);
      if (version.number === 3) await (built.open(), finish.opened);
      return image;
    };
    const pawl: TestPawl = await start({}, { builder: { build } });
    await allowLib(pawl, '1.0');
    const agent = await pawl.deployed(using('1.0'));
    await agent.deploy(saying('two'));
    const deploying = agent.deploy(using('1.0'));
    await built.opened;
    expect(await collect(pawl)).toMatchObject({ images: 1, blobs: 0, deferred: true });
    finish.open();
    succeeded(await deploying);
    expect(await collect(pawl)).toMatchObject({ images: 1, blobs: 1 });
    expect(await imagesOf(agent)).toEqual([3]);
  });

  it('frees space while another build is in flight', async () => {
    const [begun, finish] = [gate(), gate()];
    const build = async (version: CheckedVersion, job: BuildJob) => {
      if (version.number === 3) await (begun.open(), finish.opened);
      return pawl.get(ImageBuilder).build(version, job);
    };
    const pawl: TestPawl = await start({}, { builder: { build } });
    await allowLib(pawl, '1.0');
    const agent = await pawl.deployed(using('1.0'));
    await agent.deploy(saying('two'));
    const deploying = agent.deploy(using('1.0'));
    await begun.opened;
    expect(await collect(pawl)).toMatchObject({ images: 1, blobs: 2, deferred: false });
    finish.open();
    succeeded(await deploying);
    expect(await imagesOf(agent)).toEqual([2, 3]);
  });

  it('makes a build wait for a removal that has begun, so that its image is whole', async () => {
    const pawl = await start();
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(saying('two'));
    const store = pawl.get(BlobStore);
    const [remove, begun, finish] = [store.remove.bind(store), gate(), gate()];
    vi.spyOn(store, 'remove').mockImplementation(
      (digest) => (begun.open(), finish.opened.then(() => remove(digest))),
    );
    const collecting = collect(pawl);
    await begun.opened;
    const deploying = agent.deploy(saying('one'));
    await until(
      async () =>
        (
          await pawl.sql(
            `select from pg_locks where not granted and pid in (select pid from pg_stat_activity where datname = current_database())`,
          )
        ).length,
    );
    finish.open();
    await Promise.all([collecting, deploying]);
    expect(await imagesOf(agent)).toEqual([2, 3]);
  });

  it('skips a version whose dispatch has not committed yet', async () => {
    const pawl = await start();
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(saying('two'));
    await pawl.get(Database).transaction(async (tx) => {
      await tx.execute(
        `insert into pawl.agent_runs (id, environment, agent_id, version_id, params, created_by)
         select gen_random_uuid(), 'default', agent_id, id, '{}', 'test' from pawl.agent_versions where version_no = 1`,
      );
      expect(await collect(pawl)).toMatchObject({ images: 0 });
    });
    expect(await imagesOf(agent)).toEqual([1, 2]);
  });

  it('looks again once it has the locks, and so keeps a version that was rolled back to meanwhile', async () => {
    const pawl = await start();
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(saying('two'));
    const images = pawl.get(VersionImages);
    const lockIdle = images.lockIdle.bind(images);
    vi.spyOn(images, 'lockIdle').mockImplementation(
      async (...args) => (await agent.rollBack(1), lockIdle(...args)),
    );
    expect(await collect(pawl)).toMatchObject({ images: 0 });
    expect(await imagesOf(agent)).toEqual([1, 2]);
  });
});

it('collects by itself, on a worker', async () => {
  const pawl = await start({ PAWL_GC_INTERVAL_SECONDS: '1' });
  const agent = await pawl.deployed(saying('one'));
  await agent.deploy(saying('two'));
  await until(() => blobsOf(pawl).length === 1);
  expect(await imagesOf(agent)).toEqual([2]);
  expect((await agent.dispatch({ versionNumber: 1, wait: true })).run).toMatchObject({ output: 'one' });
});

it('keeps runs and snapshots unless a period is set, and then only what is younger or still needed', async () => {
  const pawl = await start();
  const agent = await pawl.deployed(saying('one'));
  const apply = async (name: string) =>
    succeeded(await applyProject(pawl, projectOf({ providers: { [name]: { type: 'mock' } } }))).digest;
  await apply('a');
  const old = await agent.run();
  await leaveRunsQueued(pawl);
  const pinned = await apply('b');
  const { run: unfinished } = await agent.dispatch();
  await apply('c');
  const justReplaced = await apply('d');
  await pawl.sql(`update pawl.changes set created_at = now() - interval '9 days'`);
  await pawl.sql(
    `update pawl.agent_runs set created_at = now() - interval '9 days', finished_at = finished_at - interval '9 days'`,
  );
  const current = await apply('e');
  expect(await collect(pawl)).toMatchObject({ runs: 0, snapshots: 0 });

  await pawl.restart({ variables: { PAWL_KEEP_RUN_DAYS: '7', PAWL_KEEP_SNAPSHOT_DAYS: '7' } });
  for (const dryRun of [true, false])
    expect(await collect(pawl, dryRun)).toMatchObject({ runs: 1, snapshots: 2 });
  expect([await pawl.run(old.id), await pawl.run(unfinished.id, 'status')]).toEqual([
    null,
    { status: 'QUEUED' },
  ]);
  const kept = await pawl.sql('select digest from pawl.snapshots');
  expect(kept.map(({ digest }) => digest).sort()).toEqual([pinned, justReplaced, current].sort());
  expect(await agent.read('activeVersion { stats { succeeded } }')).toEqual({
    activeVersion: { stats: { succeeded: 1 } },
  });
  await apply('a');
  expect(codesOf(await agent.dispatch())).toEqual([]);
});
