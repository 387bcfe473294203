import { Injectable } from '@nestjs/common';
import { NIL } from 'uuid';
import { Database } from '../platform/database/index.js';
import { READ_EXPIRED_RUNS, removeRuns } from '../runs/index.js';
import { removeSnapshot } from '../snapshots/index.js';
import { READ_EXPIRED_SNAPSHOTS } from './needed.store.js';
import type { Pass } from './pass.js';
import type { GarbageReport } from './retention.graphql.js';
import { RetentionSettings } from './retention.settings.js';

const RUNS_PER_BATCH = 1000;

/** Removes old runs and snapshots, if an operator has set a period for them. */
@Injectable()
export class HistoryCollector {
  constructor(
    private readonly database: Database,
    private readonly settings: RetentionSettings,
  ) {}

  async collect(pass: Pass): Promise<Pick<GarbageReport, 'runs' | 'snapshots'>> {
    const { keepRunDays, keepSnapshotDays } = this.settings;
    return {
      runs: keepRunDays > 0 ? await this.collectRuns(pass) : 0,
      snapshots: keepSnapshotDays > 0 ? await this.collectSnapshots(pass) : 0,
    };
  }

  private async collectRuns({ dryRun, signal }: Pass): Promise<number> {
    let count = 0;
    for (let after: string | undefined = NIL; after;) {
      signal?.throwIfAborted();
      const batch: object = { keepRunDays: this.settings.keepRunDays, after, limit: RUNS_PER_BATCH };
      const expired = await this.database.rows(READ_EXPIRED_RUNS, batch);
      const ids = expired.map(({ id }) => id);
      count += dryRun ? ids.length : await removeRuns(this.database, ids);
      after = ids[RUNS_PER_BATCH - 1];
    }
    return count;
  }

  private async collectSnapshots({ dryRun, signal }: Pass): Promise<number> {
    const expired = await this.database.rows(READ_EXPIRED_SNAPSHOTS, this.settings);
    if (dryRun) return expired.length;
    let count = 0;
    for (const { digest } of expired) {
      signal?.throwIfAborted();
      if (await removeSnapshot(this.database, digest)) count++;
    }
    return count;
  }
}
