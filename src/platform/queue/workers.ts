import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { runTaskList, type TaskList, type WorkerPool } from 'graphile-worker';
import { PLATFORM_OPTIONS, type PlatformOptions } from '../config/options.js';
import { PlatformSettings } from '../config/platform.settings.js';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import { Database, Sql } from '../database/database.js';
import { Signals } from '../database/signals.js';
import { messageOf } from '../errors.js';
import { repeat } from '../repeat.js';
import { Metrics } from '../telemetry/metrics.js';
import { beat } from './heartbeat.entity.js';
import { takeOverFromSilent } from './job-holds.js';
import { JobsInHand } from './jobs-in-hand.js';
import { Lease } from './lease.js';
import { QueueConnections } from './queue-connections.js';
import { queueLogger } from './queue-logger.js';
import { Queue, type Lane } from './queue.js';
import { advanceBacklog } from './turn.entity.js';

const CONNECTIONS = 4;
const BEATS_PER_TIMEOUT = 5;
/** After an outage of the database everybody looks silent, so the others get time to show life again. */
const BEATS_BEFORE_JUDGING = 3;

/** Works through the queue, with one graphile-worker pool per lane. */
@Injectable()
export class Workers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Workers.name);
  private readonly identity = {
    workerId: randomUUID(),
    host: hostname(),
    pid: process.pid,
    startedAt: new Date(),
  };
  private readonly stopping = new AbortController();
  private connections!: QueueConnections;
  private sql!: Sql;
  private jobs!: JobsInHand;
  private pools: { lane: Lane; pool: WorkerPool }[] = [];
  private beatsInARow = 0;
  private stopPulse?: () => Promise<void>;

  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly settings: PlatformSettings,
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly metrics: Metrics,
    private readonly lease: Lease,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    if (!this.options.worker) return;
    const lanes = [...new Map(this.queue.subscribers.map(({ lane }) => [lane.name, lane])).values()];
    this.connections = new QueueConnections(this.options.databaseUrl, CONNECTIONS, this.stopping.signal);
    this.sql = new Sql(this.database.orm, this.connections.pool);
    this.jobs = new JobsInHand(this.sql, this.metrics, this.stopping.signal);
    this.pools = lanes.map((lane) => ({ lane, pool: this.work(lane) }));
    await this.pulse();
    const intervalMs = (this.settings.workerTimeoutSeconds * 1000) / BEATS_PER_TIMEOUT;
    this.stopPulse = repeat(intervalMs, () => this.pulse());
  }

  async onModuleDestroy(): Promise<void> {
    this.queue.draining = true;
    if (this.pools.length === 0) return;
    const deadline = setTimeout(
      () => this.stopping.abort(new Error('The worker is stopping.')),
      this.settings.drainSeconds * 1000,
    );
    await Promise.all(this.pools.map(async ({ pool }) => pool.gracefulShutdown()));
    await this.connections.settled();
    clearTimeout(deadline);
    await this.stopPulse?.();
    await this.sql
      .execute('delete from pawl.heartbeats where worker_id = $1', [this.identity.workerId])
      .catch((error: unknown) => this.logger.warn(`Could not sign off: ${messageOf(error)}`));
    // A statement that graphile-worker still sends must not wait for a pool that is gone.
    this.stopping.abort(new Error('The worker has stopped.'));
    await this.connections.pool.end();
  }

  private work(lane: Lane): WorkerPool {
    const tasks: TaskList = {};
    for (const subscriber of this.queue.subscribers.filter((each) => each.lane.name === lane.name))
      tasks[subscriber.task] = (_, { job }) => this.jobs.do(subscriber, job);
    const options = { schema: QUEUE_SCHEMA, pollInterval: 1000, noHandleSignals: true, logger: queueLogger };
    const pool = runTaskList({ ...options, concurrency: lane.slots }, tasks, this.connections.patientPool);
    // A trigger on the table of jobs sends these.
    for (const task of Object.keys(tasks))
      this.signals.watch(`task:${task}`, () => this.queue.draining || pool.nudge(1));
    return pool;
  }

  private async pulse(): Promise<void> {
    const { draining } = this.queue;
    const beats = this.pools.map(({ lane: { name, slots }, pool }) => ({
      ...this.identity,
      poolId: pool.id,
      lane: name,
      slots,
      draining,
    }));
    try {
      await this.lease.renew(this.settings.workerTimeoutSeconds * 1000, async () => {
        await beat(this.sql, beats);
        await this.jobs.reconcile(beats.map(({ poolId }) => poolId));
      });
      if (++this.beatsInARow >= BEATS_BEFORE_JUDGING) await this.takeOver();
      await advanceBacklog(this.sql);
    } catch (error) {
      this.beatsInARow = 0;
      this.logger.warn(`Missed a heartbeat: ${messageOf(error)}`);
    }
  }

  private async takeOver(): Promise<void> {
    const count = await takeOverFromSilent(this.sql, this.settings.workerTimeoutSeconds);
    this.metrics.takeovers.inc(count);
    if (count > 0) this.logger.warn(`Took over ${count} jobs from workers that fell silent.`);
  }
}
