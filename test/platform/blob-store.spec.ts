import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, renameSync, rmdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { MIB, PlatformSettings, readSettings, sha256 } from '../../src/platform/index.js';
import {
  BlobLostError,
  BlobStoreError,
  DataFolder,
  type BlobStore,
} from '../../src/platform/storage/index.js';
import { openBlobStore } from '../../src/platform/storage/open-blob-store.js';
import { StorageSettings } from '../../src/platform/storage/storage.settings.js';
import { folderOf } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { elsewhere, saying, startPawl } from '../support/pawl.js';
import { startS3 } from '../support/s3.js';
import { until } from '../support/until.js';

const hasS3 = process.env.CI || spawnSync('rclone', ['serve', 's3', '--help']).stdout?.includes('--auth-key');
const describeS3 = hasS3 ? describe : describe.skip;

const open = async (variables: Record<string, string>) =>
  openBlobStore(
    new DataFolder(readSettings(PlatformSettings, { PAWL_DATA_DIR: folderOf() })),
    readSettings(StorageSettings, variables),
  );

async function startFolder() {
  const blobs = join(folderOf(), 'blobs');
  return {
    blobs,
    variables: { PAWL_BLOB_STORE: blobs },
    stop: async () => renameSync(blobs, `${blobs}-gone`),
  };
}

function contract(
  start: () => Promise<Omit<Awaited<ReturnType<typeof startFolder>>, 'stop'> & { stop: () => unknown }>,
) {
  let place: Awaited<ReturnType<typeof start>>;
  let store: BlobStore;
  beforeEach(async () => (store = await open((place = await start()).variables)));
  afterEach(() => Promise.resolve(place.stop()).catch(() => undefined));

  const put = (content: Buffer | string) => store.put(Readable.from([Buffer.from(content)]));
  const read = (digest: string) => buffer(store.read(digest));
  const list = () => Readable.from(store.list()).toArray();

  it.each([0, 5, 11 * MIB])(
    'gives back %d bytes under their digest, to another process too',
    async (size) => {
      const content = randomBytes(size);
      expect(await put(content)).toBe(sha256(content));
      store = await open(place.variables);
      expect((await read(sha256(content))).equals(content)).toBe(true);
    },
  );

  it('reports a missing or damaged blob as lost, and mends it at the next put', async () => {
    await expect(read(sha256('text'))).rejects.toThrow(BlobLostError);
    const digest = await put('text');
    writeFileSync(join(place.blobs, digest), 'tExt');
    await expect(read(digest)).rejects.toThrow(BlobLostError);
    await put('text');
    expect(`${await read(digest)}`).toBe('text');
  });

  it('stores nothing of content that breaks off', async () => {
    const broken = async function* () {
      yield Buffer.from('half');
      throw new Error('broke off');
    };
    await expect(store.put(broken())).rejects.toThrow('broke off');
    expect(await list()).toEqual([]);
  });

  it('lists only blobs, and removes one any number of times', async () => {
    const [kept, removed] = [await put('kept'), await put('removed')];
    writeFileSync(join(place.blobs, 'notes.txt'), 'not a blob');
    await store.remove(removed);
    await store.remove(removed);
    expect(await list()).toEqual([{ digest: kept, bytes: 4 }]);
  });

  it('lists more blobs than fit on a page', async () => {
    mkdirSync(place.blobs, { recursive: true });
    for (let n = 0; n < 1005; n++) writeFileSync(join(place.blobs, sha256(`${n}`)), `${n}`);
    expect(new Set((await list()).map(({ digest }) => digest)).size).toBe(1005);
  });

  it('fails its check and its writes when it is out of reach', async () => {
    await store.check();
    await place.stop();
    await expect(store.check()).rejects.toThrow();
    await expect(put('text')).rejects.toThrow(BlobStoreError);
  });

  it('carries an image to a worker on another machine', async () => {
    const first = await startPawl({ variables: place.variables });
    const agent = await first.deployed(saying('far'));
    const { activeVersion } = await agent.read('activeVersion { imageRef }');
    const stored = await list();
    const second = await first.sibling({ variables: elsewhere(first) });
    await first.stop();
    expect(await agent.via(second).run()).toMatchObject({ output: 'far' });
    expect(readdirSync(join(second.dataDir, 'cache'))).toContain(activeVersion.imageRef.slice(-64));
    // Building it again would have put it again.
    expect(await list()).toEqual(expect.arrayContaining(stored));
  });
}

describe('a folder', () => contract(startFolder));

describeS3('S3 (needs rclone 1.65 or later)', () => {
  contract(() => startS3(folderOf()));

  it('does not take a wrong key or bucket for a lost blob', async () => {
    const s3 = await startS3(folderOf());
    try {
      for (const wrong of [{ PAWL_S3_SECRET_ACCESS_KEY: 'wrong' }, { PAWL_BLOB_STORE: 's3://other' }]) {
        const reading = buffer((await open({ ...s3.variables, ...wrong })).read(sha256('')));
        await expect(reading).rejects.not.toBeInstanceOf(BlobLostError);
      }
    } finally {
      await s3.stop();
    }
  });
});

it.each(['gs://bucket', 's3:/bucket', 's3://'])('refuses %s as a store', async (location) => {
  await expect(open({ PAWL_BLOB_STORE: location })).rejects.toThrow('s3://bucket/prefix');
});

it('builds a version once the store is back', async () => {
  const place = await startFolder();
  const pawl = await startPawl({ variables: place.variables, logger: false });
  const agent = await pawl.createAgent();
  await place.stop();
  const { version } = await agent.deploy(saying('late'), { wait: false });
  await until(async () => (await pawl.sql(`select from pawl.turns where cause ~ 'blob store'`)).length);
  mkdirSync(place.blobs);
  expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
});

it('removes an old draft that a killed process left in a folder store', async () => {
  const blobs = folderOf({ 'pawl-draft-old': '', 'pawl-draft-new': '', 'notes.txt': '' });
  for (const name of ['pawl-draft-old', 'notes.txt']) utimesSync(join(blobs, name), 1000, 1000);
  expect(await Readable.from((await open({ PAWL_BLOB_STORE: blobs })).list()).toArray()).toEqual([]);
  expect(readdirSync(blobs)).toEqual(['notes.txt', 'pawl-draft-new']);
});

describe.each([
  ['PYTHON', { 'agent.py': '', 'requirements.txt': 'lib' }],
  ['NODE', { 'agent.ts': '', 'package.json': '{ "dependencies": { "lib": "1" } }' }],
] as const)("a %s package's file in the mirror", (runtime, files) => {
  const index = usePackageIndex();
  beforeAll(() => (runtime === 'PYTHON' ? index.wheel('lib', '1.0.0') : index.tarball('lib', '1.0.0')));

  async function allowed() {
    const pawl = await startPawl({ variables: index.variables(), logger: false });
    await pawl.must('packageAllow', { runtime, specs: ['lib'] });
    const [{ digest }] = await pawl.sql('select digest from pawl.packages');
    return { pawl, agent: await pawl.createAgent(runtime), file: join(pawl.dataDir, 'blobs', digest) };
  }

  it('is installed once a store that failed in the middle of a read is back', async () => {
    const { pawl, agent, file } = await allowed();
    // A folder can be opened, but not read.
    renameSync(file, `${file}-away`);
    mkdirSync(file);
    const { version } = await agent.deploy(files, { wait: false });
    await until(async () => (await pawl.sql(`select from pawl.turns where cause ~ 'blob store'`)).length);
    rmdirSync(file);
    renameSync(`${file}-away`, file);
    expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
  });

  it('is named when the store has lost it, and the index now serves other bytes', async () => {
    const { pawl, agent } = await allowed();
    await pawl.sql(`update pawl.packages set digest = repeat('0', 64)`);
    expect((await agent.deploy(files)).userErrors).toMatchObject([{ code: 'MIRROR_DAMAGED' }]);
  });
});
