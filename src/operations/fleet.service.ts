import { Injectable } from '@nestjs/common';
import { authorizeAdmin, type Caller } from '../access/index.js';
import { Database } from '../platform/database/index.js';
import { PlatformSettings } from '../platform/index.js';
import { Queue } from '../platform/queue/index.js';
import type { Lane, Worker } from './fleet.graphql.js';
import { LIST_LANES, LIST_WORKERS } from './fleet.store.js';

/** What the workers of the whole installation are doing. */
@Injectable()
export class FleetService {
  constructor(
    private readonly database: Database,
    private readonly settings: PlatformSettings,
    private readonly queue: Queue,
  ) {}

  async workers(caller: Caller): Promise<Worker[]> {
    authorizeAdmin(caller);
    return this.database.rows(LIST_WORKERS, { timeoutSeconds: this.settings.workerTimeoutSeconds });
  }

  async queues(caller: Caller): Promise<Lane[]> {
    authorizeAdmin(caller);
    const tasks = this.queue.subscribers.map(({ task, lane }) => ({ task, name: lane.name }));
    const timeoutSeconds = this.settings.workerTimeoutSeconds;
    return this.database.rows(LIST_LANES, { timeoutSeconds, tasks: JSON.stringify(tasks) });
  }
}
