import { Injectable, Logger } from '@nestjs/common';
import { Database, Signals } from '../platform/database/index.js';
import { messageOf, unlessAborted } from '../platform/index.js';
import { Fitness, Queue } from '../platform/queue/index.js';
import { BlobStore, FolderCache, SingleFlight } from '../platform/storage/index.js';

const PATIENCE_MS = 3000;

export interface Readiness {
  ready: boolean;
  checks: {
    accepting: boolean;
    database: boolean;
    signals: boolean;
    disk: boolean;
    blobs: boolean;
    fit: boolean;
  };
}

/** Whether this process should be sent requests. Anyone may ask, so causes go only to the log. */
@Injectable()
export class ReadinessService {
  private readonly logger = new Logger('Readiness');
  private readonly probing = new SingleFlight<unknown>();

  constructor(
    private readonly queue: Queue,
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly blobs: BlobStore,
    private readonly cache: FolderCache,
    private readonly fitness: Fitness,
  ) {}

  /** A process that cannot do all of the work is still of use if it serves the API. */
  async check({ onlyWorks }: { onlyWorks: boolean }): Promise<Readiness> {
    const [database, disk, blobs] = await Promise.all([
      this.passes('database', () => this.database.execute('select')),
      this.passes('data folder', () => this.cache.check()),
      this.passes('blob store', () => this.blobs.check()),
    ]);
    const vital = { accepting: !this.queue.draining, database, signals: this.signals.isListening, disk };
    const fit = this.fitness.faults.length === 0;
    // Without the blob store, cached images still run. Its outage must not take every server out of service.
    return {
      ready: Object.values(vital).every(Boolean) && (fit || !onlyWorks),
      checks: { ...vital, blobs, fit },
    };
  }

  private async passes(name: string, probe: () => Promise<unknown>): Promise<boolean> {
    try {
      await unlessAborted(AbortSignal.timeout(PATIENCE_MS), this.probing.run(name, probe));
      return true;
    } catch (error) {
      this.logger.warn(`The ${name} is not answering: ${messageOf(error)}`);
      return false;
    }
  }
}
