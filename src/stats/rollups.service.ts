import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database } from '../platform/database/index.js';
import { Queue } from '../platform/queue/index.js';
import type { RunRollup } from './rollup.entity.js';
import {
  DROP_OLD_PERIODS,
  FOLD,
  FOLD_BATCH,
  readRollups,
  SHRINK_ENDINGS,
  type Series,
} from './rollup.store.js';

const FOLD_SECONDS = 5;
const HOUR_SECONDS = 3600;

/** Keeps sums of ended runs, so that no statistic has to read the runs themselves. */
@Injectable()
export class RollupsService implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
  ) {}

  onModuleInit(): void {
    this.queue.every(FOLD_SECONDS, 'fold-rollups', (signal) => this.fold(signal));
    this.queue.every(HOUR_SECONDS, 'drop-old-rollups', () => this.database.execute(DROP_OLD_PERIODS));
  }

  read(series: Series, subjects: string[], since = new Date(0)): Promise<RunRollup[]> {
    return this.database.rows(readRollups(series), { subjects, since });
  }

  /** Does nothing while another process is at it. */
  async fold(signal?: AbortSignal): Promise<void> {
    let fullBatches = 0;
    while (!signal?.aborted && (await this.database.one(FOLD)).taken === FOLD_BATCH) fullBatches++;
    // Every reader scans the endings, so the room that a backlog took is given back at once.
    if (fullBatches > 0) await this.database.execute(SHRINK_ENDINGS);
  }
}
