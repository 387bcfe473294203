import { renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { access, constants, lstat, readdir, readFile, rename, writeFile } from 'node:fs/promises';
import { uptime } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { SHA256_HEX } from '../digest.js';
import { hasCode } from '../errors.js';
import { MIB } from '../text.js';
import { CacheLoan } from './cache-loan.js';
import { DataFolder } from './data-folder.js';
import { makePublicFolder } from './file-tree.js';
import { unlessMissing } from './missing.js';
import { mountedDigests } from './processes.js';
import { SingleFlight } from './single-flight.js';
import { StorageSettings } from './storage.settings.js';

/** How long a caller may rely on a folder that it was given and has not mounted. */
const GRACE_MS = 10 * 60_000;
const TOUCH_AFTER_MS = 60_000;
/** Beside each folder lies a file that says how many entries it was made with. */
const COUNT = '.count';

/**
 * Immutable folders on this machine, each of which can be made again from its key.
 * A folder's modification time says when it was last used, to every process that shares the cache.
 */
@Injectable()
export class FolderCache implements OnModuleInit {
  private readonly root: string;
  private readonly filling = new SingleFlight<string>();
  /** The keys of Pawl's own few programs that this process has used. The others are digests. */
  private readonly programs = new Set<string>();
  private sizes = new Map<string, number>();

  constructor(
    private readonly data: DataFolder,
    private readonly settings: StorageSettings,
  ) {
    this.root = data.part('cache');
  }

  /** Folders are verified as they arrive but not flushed, so none is trusted after the machine has gone down. */
  async onModuleInit(): Promise<void> {
    const bootedAt = Date.now() - uptime() * 1000;
    for (const key of await readdir(this.root)) await this.evictIfUnusedSince(key, bootedAt);
  }

  /** The folder for this key. When it is missing, `fill` makes it, and it appears whole or not at all. */
  async ensure(key: string, fill: (folder: string) => Promise<void>): Promise<string> {
    if (!this.touch(key)) {
      await this.filling.run(key, () =>
        this.data.withScratch(async (scratch) => {
          const draft = await makePublicFolder(join(scratch, 'draft'));
          await fill(draft);
          return this.adopt(key, draft);
        }),
      );
    }
    if (!SHA256_HEX.test(key)) this.programs.add(key);
    return join(this.root, key);
  }

  /** Moves a finished folder in. Another process may have been first, with the same content. */
  async adopt(key: string, folder: string): Promise<string> {
    const path = join(this.data.part('cache'), key);
    await writeFile(path + COUNT, `${await countEntries(folder)}`);
    await rename(folder, path).catch((error: unknown) => {
      if (!hasCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    });
    this.touch(key);
    return path;
  }

  async evict(key: string): Promise<void> {
    this.programs.delete(key);
    await this.evictIfUnusedSince(key, Infinity);
  }

  /** For work that reads these folders, and may run Pawl's programs. Folders outside the cache are left out. */
  lend(folders: (string | null | undefined)[]): CacheLoan {
    const cached = folders.filter((folder): folder is string => dirname(folder ?? '') === this.root);
    return new CacheLoan(cached, async () => {
      const keys = new Set([...cached.map((folder) => basename(folder)), ...this.programs]);
      return (await Promise.all([...keys].map((key) => this.evictIfDamaged(key)))).includes(true);
    });
  }

  /** Throws with the cause if this machine could not take in an image. */
  check(): Promise<void> {
    return this.data.withScratch(async (scratch) => {
      await writeFile(join(scratch, 'probe'), 'probe');
      await access(this.data.part('cache'), constants.W_OK);
    });
  }

  /**
   * Evicts the least recently used folders until the rest fit the bound, but none that is in use.
   * Only those named by a digest count: the others are Pawl's own few programs.
   */
  async trim(): Promise<void> {
    for (const key of await mountedDigests()) this.touch(key);
    await this.measure();
    let excess = [...this.sizes.values()].reduce((sum, size) => sum + size, -this.settings.cacheMib * MIB);
    if (excess <= 0) return;
    const folders = [...this.sizes].map(([key, size]) => ({ key, size, usedAt: this.usedAt(key) ?? 0 }));
    for (const { key, size } of folders.sort((a, b) => a.usedAt - b.usedAt)) {
      if (excess > 0 && (await this.evictIfUnusedSince(key, Date.now() - GRACE_MS))) excess -= size;
    }
  }

  private async measure(): Promise<void> {
    const sizes = new Map<string, number>();
    for (const key of (await readdir(this.data.part('cache'))).filter((name) => SHA256_HEX.test(name))) {
      const size = this.sizes.get(key) ?? (await unlessMissing(sizeOnDisk(join(this.root, key))));
      if (size !== null) sizes.set(key, size);
    }
    this.sizes = sizes;
  }

  private async evictIfDamaged(key: string): Promise<boolean> {
    const path = join(this.root, key);
    const [made, left] = await Promise.all([
      unlessMissing(readFile(path + COUNT, 'utf8')),
      unlessMissing(countEntries(path)),
    ]);
    if (made !== null && left !== null && left >= Number(made)) return false;
    await this.evict(key);
    return true;
  }

  private async evictIfUnusedSince(key: string, time: number): Promise<boolean> {
    const isUnused = (): boolean => (this.usedAt(key) ?? Infinity) < time;
    if (!isUnused()) return false;
    return this.data
      .withScratch(async (scratch) => {
        // Nothing is awaited between this look and the move, and the folder leaves whole.
        if (!isUnused()) return false;
        renameSync(join(this.root, key), join(scratch, key));
        rmSync(join(this.root, key + COUNT), { force: true });
        return true;
      })
      .catch((error: unknown) => {
        if (hasCode(error, 'ENOENT')) return true;
        throw error;
      });
  }

  private usedAt(key: string): number | undefined {
    return statSync(join(this.root, key), { throwIfNoEntry: false })?.mtimeMs;
  }

  /** False when there is no such folder. */
  private touch(key: string): boolean {
    const usedAt = this.usedAt(key);
    if (usedAt === undefined) return false;
    const now = new Date();
    if (usedAt < now.getTime() - TOUCH_AFTER_MS) utimesSync(join(this.root, key), now, now);
    return true;
  }
}

async function countEntries(folder: string): Promise<number> {
  return (await readdir(folder, { recursive: true, withFileTypes: true })).length;
}

async function sizeOnDisk(folder: string): Promise<number> {
  let bytes = (await lstat(folder)).blocks * 512;
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    bytes += entry.isDirectory() ? await sizeOnDisk(path) : (await lstat(path)).blocks * 512;
  }
  return bytes;
}
