import { spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, utimesSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { MIB, sha256 } from '../../src/platform/index.js';
import { DataFolder, FolderCache } from '../../src/platform/storage/index.js';
import { Runtime } from '../../src/runtimes/index.js';
import { Sandbox } from '../../src/sandbox/index.js';
import { startPawl } from '../support/pawl.js';

const backdate = (path: string, minutes: number) => {
  const then = new Date(Date.now() - minutes * 60_000);
  utimesSync(path, then, then);
};

async function cacheOf(mib: number) {
  const pawl = await startPawl({ variables: { PAWL_CACHE_MIB: `${mib}` } });
  const cache = pawl.get(FolderCache);
  /** A folder of a little over 1 MiB. */
  const add = async (name: string, minutesAgo: number) => {
    const path = await cache.ensure(sha256(name), (folder) => writeFile(join(folder, 'a'), randomBytes(MIB)));
    backdate(path, minutesAgo);
    return path;
  };
  return { pawl, cache, add };
}

it('evicts the least recently used folders until the cache fits', async () => {
  const { cache, add } = await cacheOf(3);
  const folders = [await add('a', 50), await add('b', 40), await add('c', 30), await add('d', 20)];
  await cache.ensure(sha256('a'), () => Promise.reject(new Error('It is there already.')));
  await cache.trim();
  expect(folders.map(existsSync)).toEqual([true, false, false, true]);
});

it('keeps a folder that was just handed out, or that a waiting sandbox has mounted', async () => {
  const { pawl, cache, add } = await cacheOf(1);
  const [mounted, idle, fresh] = [await add('mounted', 50), await add('idle', 40), await add('fresh', 0)];
  const resources = { memoryMib: 256, processes: 16, scratchMib: 8 };
  const warm = await pawl.get(Sandbox).prepare({
    runtime: Runtime.PYTHON,
    code: { digest: sha256('mounted'), read: () => Readable.from([]) },
    layer: null,
    resources,
  });
  await cache.trim().finally(() => warm.discard());
  expect([mounted, idle, fresh].map(existsSync)).toEqual([true, false, true]);
});

it('trusts no cached folder from before the machine started', async () => {
  const { pawl, add } = await cacheOf(100);
  const folders = [await add('before', 20 * 365 * 24 * 60), await add('since', 0)];
  await pawl.restart();
  expect(folders.map(existsSync)).toEqual([false, true]);
});

it('sweeps the scratch folders of dead processes only', async () => {
  const data = (await startPawl()).get(DataFolder);
  const scratch = data.part('scratch');
  const ended = `${hostname()}+${spawnSync('true').pid}+1+x`;
  const samePidEarlier = `${hostname()}+${process.pid}+1+x`;
  for (const name of [ended, samePidEarlier, 'elsewhere+1+1+old', 'elsewhere+1+1+new'])
    mkdirSync(join(scratch, name));
  backdate(join(scratch, 'elsewhere+1+1+old'), 25 * 60);
  await data.withScratch(async (own) => {
    await data.sweep();
    expect(existsSync(own)).toBe(true);
  });
  expect(readdirSync(scratch)).toEqual(['elsewhere+1+1+new']);
});
