import { Injectable } from '@nestjs/common';
import { authorizeAdmin, recordChange, type Caller } from '../../access/index.js';
import { Database } from '../../platform/index.js';
import { HistoryCollector } from './history-collector.js';
import { ImageCollector } from './image-collector.js';
import type { GarbageCollectInput, GarbageReport } from './retention.graphql.js';

/** Removes what nothing can need. */
@Injectable()
export class RetentionService {
  constructor(
    private readonly database: Database,
    private readonly images: ImageCollector,
    private readonly history: HistoryCollector,
  ) {}

  async collect(
    caller: Caller,
    input: GarbageCollectInput = {},
    signal?: AbortSignal,
  ): Promise<GarbageReport> {
    authorizeAdmin(caller);
    const pass = { dryRun: input.dryRun ?? false, signal };
    const report = { ...(await this.history.collect(pass)), ...(await this.images.collect(pass)) };
    if (!pass.dryRun && report.images + report.blobs + report.runs + report.snapshots > 0) {
      const change = { environment: null, action: 'garbage.collected', subject: 'retention', detail: report };
      await recordChange(this.database, caller, change);
    }
    return report;
  }
}
