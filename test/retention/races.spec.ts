import fc from 'fast-check';
import { ImageBuilder } from '../../src/builds/image-builder.js';
import type { BuildJob, CheckedVersion } from '../../src/index.js';
import { Database } from '../../src/platform/database/index.js';
import { BlobStore } from '../../src/platform/storage/index.js';
import { VersionImages } from '../../src/versions/index.js';
import { succeeded } from '../support/client.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, startPawl, type TestOptions, type TestPawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { allowLib, collect, imagesOf, using } from './collections.js';

const index = usePackageIndex();
beforeAll(() => ['1.0', '2.0'].forEach((version) => index.wheel('lib', version)));

const start = (variables: object = {}, options: TestOptions = {}) =>
  startPawl({ ...options, variables: { ...index.variables(), PAWL_KEEP_VERSIONS: '0', ...variables } });

function gate() {
  let open!: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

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
