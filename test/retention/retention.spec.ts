import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { ImageBuilder } from '../../src/builds/image-builder.js';
import { adminCaller, RetentionService } from '../../src/index.js';
import { Database } from '../../src/platform/database/index.js';
import { BlobStore, claimBlob } from '../../src/platform/storage/index.js';
import { codesOf, succeeded } from '../support/client.js';
import { GATED_RUN, granted, node, resume } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, startPawl, type TestOptions, type TestPawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { leaveRunsQueued } from '../support/queued-runs.js';
import { until } from '../support/until.js';
import { allowLib, blobsOf, collect, imagesOf, using } from './collections.js';

const index = usePackageIndex();
beforeAll(() => ['1.0', '2.0'].forEach((version) => index.wheel('lib', version)));

const start = (variables: object = {}, options: TestOptions = {}) =>
  startPawl({ ...options, variables: { ...index.variables(), PAWL_KEEP_VERSIONS: '0', ...variables } });
const ageBlobs = (pawl: TestPawl) =>
  pawl.sql(`update pawl.blobs set claimed_at = claimed_at - interval '2 days'`);

async function restartWithNoCache(pawl: TestPawl) {
  await pawl.stop();
  rmSync(join(pawl.dataDir, 'cache'), { recursive: true });
  await pawl.start();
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
