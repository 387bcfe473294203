import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Injectable } from '@nestjs/common';
import { PlatformSettings } from '../config/platform.settings.js';

/** This machine's private folder. Only the server's own user can enter its parts. */
@Injectable()
export class DataFolder {
  readonly root: string;
  private readonly scratch: string;

  constructor(settings: PlatformSettings) {
    this.root = resolve(settings.dataDir);
    this.scratch = this.part('scratch');
  }

  part(name: string): string {
    const path = join(this.root, name);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return path;
  }

  /** Lends an empty folder, on the same file system as the rest so that a rename can publish from it. */
  async withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
    const folder = join(this.scratch, `${process.pid}-${randomUUID()}`);
    await mkdir(folder);
    try {
      return await work(folder);
    } finally {
      await rm(folder, { recursive: true, force: true });
    }
  }
}
