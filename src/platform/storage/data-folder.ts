import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { mkdir, readdir, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { PlatformSettings } from '../config/platform.settings.js';
import { unlessMissing } from './missing.js';
import { startTimeOf } from './processes.js';

/** For drafts whose writer cannot be seen from here. */
export const ABANDONED_AFTER_MS = 86_400_000;

/** This machine's private folder. Only the server's own user can enter its parts. */
@Injectable()
export class DataFolder {
  readonly root: string;
  private readonly scratch: string;
  /** A process id alone would not do: in a container, each restart gets the same one. */
  private readonly owner = [hostname(), process.pid, startTimeOf(process.pid)].join('+');

  constructor(settings: PlatformSettings) {
    this.root = resolve(settings.dataDir);
    this.scratch = this.part('scratch');
  }

  /** Makes it if it is missing, as it may be at any time. */
  part(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /** Lends an empty folder, on the same file system as the rest so that a rename can publish from it. */
  async withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = join(this.part('scratch'), `${this.owner}+${randomUUID()}`);
    await mkdir(folder);
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }

  /** Removes the scratch folders of processes that were killed. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.part('scratch'))) {
      if (await this.isAbandoned(name)) await rm(join(this.scratch, name), { recursive: true, force: true });
    }
  }

  private async isAbandoned(name: string): Promise<boolean> {
    const [host, pid, startTime] = name.split('+');
    if (host === hostname()) return startTimeOf(Number(pid)) !== startTime;
    // Another container's processes cannot be seen from here.
    const stats = await unlessMissing(stat(join(this.scratch, name)));
    return stats !== null && stats.mtimeMs < Date.now() - ABANDONED_AFTER_MS;
  }
}
