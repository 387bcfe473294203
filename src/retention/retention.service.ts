import { Injectable, type OnModuleInit } from '@nestjs/common';
import { adminCaller, authorizeAdmin, recordChange, type Caller } from '../access/index.js';
import { Database } from '../platform/database/index.js';
import { Queue } from '../platform/queue/index.js';
import { BodyCollector } from './body-collector.js';
import { HistoryCollector } from './history-collector.js';
import { ImageCollector } from './image-collector.js';
import type { GarbageCollectInput, GarbageReport } from './retention.graphql.js';
import { RetentionSettings } from './retention.settings.js';

/** Removes what nothing can need. */
@Injectable()
export class RetentionService implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RetentionSettings,
    private readonly images: ImageCollector,
    private readonly history: HistoryCollector,
    private readonly bodies: BodyCollector,
  ) {}

  onModuleInit(): void {
    const { intervalSeconds } = this.settings;
    if (intervalSeconds > 0)
      this.queue.every(intervalSeconds, 'collect', (signal) => this.collect(adminCaller('pawl'), {}, signal));
  }

  async collect(
    caller: Caller,
    input: GarbageCollectInput = {},
    signal?: AbortSignal,
  ): Promise<GarbageReport> {
    authorizeAdmin(caller);
    const pass = { dryRun: input.dryRun ?? false, signal };
    const report = { ...(await this.history.collect(pass)), ...(await this.images.collect(pass)) };
    const bodies = await this.bodies.collect(pass);
    report.blobs += bodies.blobs;
    report.bytes += bodies.bytes;
    if (!pass.dryRun && report.images + report.blobs + report.runs + report.snapshots > 0) {
      const change = { environment: null, action: 'garbage.collected', subject: 'retention', detail: report };
      await recordChange(this.database, caller, change);
    }
    return report;
  }
}
