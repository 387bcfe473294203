import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { messageOf } from '../errors.js';
import { repeat } from '../repeat.js';
import { DataFolder } from './data-folder.js';
import { FolderCache } from './folder-cache.js';

const INTERVAL_MS = 60_000;

/** Keeps the data folder from growing. */
@Injectable()
export class Sweeper implements OnApplicationBootstrap, OnModuleDestroy {
  private stop?: () => Promise<void>;

  constructor(
    private readonly data: DataFolder,
    private readonly cache: FolderCache,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    await this.data.sweep().catch(warn);
    this.stop = repeat(INTERVAL_MS, async () => {
      await this.data.sweep().catch(warn);
      await this.cache.trim().catch(warn);
    });
  }

  async onModuleDestroy(): Promise<void> {
    await this.stop?.();
  }
}

function warn(error: unknown): void {
  new Logger(Sweeper.name).warn(`Could not tidy the data folder: ${messageOf(error)}`);
}
