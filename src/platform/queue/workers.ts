import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import type { TaskList } from 'graphile-worker';
import pg from 'pg';
import { PLATFORM_OPTIONS, type PlatformOptions } from '../config/options.js';
import { PlatformSettings } from '../config/platform.settings.js';
import { Database, Sql } from '../database/database.js';
import { poolWith } from '../database/connection.js';
import { messageOf } from '../errors.js';
import { Headroom } from '../headroom/headroom.js';
import { repeat } from '../repeat.js';
import { Metrics } from '../telemetry/metrics.js';
import { advanceBacklog } from './backlog.store.js';
import { Fitness } from './fitness.js';
import { BEAT, FORGET_SILENT, SIGN_OFF } from './heartbeat.store.js';
import { Intake } from './intake.js';
import { JobsInHand } from './jobs-in-hand.js';
import { Lease } from './lease.js';
import { Queue } from './queue.js';
import { roomIn, type Lane } from './subscriber.js';
import { Tries } from './tries.js';
import { Holds, TAKE_OVER, UNLOCK_UNDELIVERED } from './turn.store.js';

const CONNECTIONS = 4;
const BEATS_PER_TIMEOUT = 5;
/** After an outage of the database everybody looks silent, so the others get time to show life again. */
const BEATS_BEFORE_JUDGING = 3;

/** Makes this process a worker: it takes the jobs that it has room for, shows life, and drains when it stops. */
@Injectable()
export class Workers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Workers.name);
  private readonly identity = {
    workerId: randomUUID(),
    host: hostname(),
    pid: process.pid,
    startedAt: new Date(),
  };
  private readonly pool: pg.Pool;
  private readonly sql: Sql;
  private readonly jobs: JobsInHand;
  private intake?: Intake;
  private beatsInARow = 0;
  private stopPulse?: () => Promise<void>;

  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly settings: PlatformSettings,
    database: Database,
    private readonly queue: Queue,
    private readonly metrics: Metrics,
    private readonly lease: Lease,
    private readonly fitness: Fitness,
    headroom: Headroom,
  ) {
    this.pool = openPool(database.url);
    this.sql = new Sql(database.orm, this.pool);
    const holds = new Holds(this.sql, this.identity.workerId);
    this.jobs = new JobsInHand(holds, new Tries(holds, fitness, metrics), headroom, () =>
      this.intake?.nudge(),
    );
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.options.worker) return;
    // A job that is held by a worker with no heartbeat is taken over at once.
    await this.showLife();
    const taskList: TaskList = {};
    for (const subscriber of this.queue.subscribers)
      taskList[subscriber.task] = (_, { job }) =>
        this.jobs.accept(subscriber, job, this.isOpen(subscriber.lane));
    this.intake = new Intake({ pgPool: this.pool, taskList, forbiddenFlags: () => this.forbiddenFlags() });
    await this.pulse();
    this.stopPulse = repeat(this.beatSeconds * 1000, () => this.pulse());
  }

  async onModuleDestroy(): Promise<void> {
    this.queue.beginDrain();
    if (!this.intake) return this.pool.end();
    const deadline = setTimeout(
      () => this.jobs.stopAll(new Error('The worker is stopping.')),
      this.settings.drainSeconds * 1000,
    );
    await this.intake.close();
    await this.jobs.whenEmpty();
    clearTimeout(deadline);
    await this.stopPulse?.();
    await this.sql
      .execute(SIGN_OFF, this.identity)
      .catch((error: unknown) => this.logger.warn(`Could not sign off: ${messageOf(error)}`));
    await this.pool.end();
  }

  private get beatSeconds(): number {
    return this.settings.workerTimeoutSeconds / BEATS_PER_TIMEOUT;
  }

  private isOpen(lane: Lane): boolean {
    return !this.queue.draining && this.lease.isHeld && this.jobs.hasRoom(lane);
  }

  /** A job is flagged with its lane, and with what it has been found to need. */
  private forbiddenFlags(): string[] {
    const closed = this.queue.lanes.flatMap((lane) => {
      const opening = this.jobs.openingOf(lane);
      if (opening === 'none' || !this.isOpen(lane)) return `lane:${lane.name}`;
      return opening === 'few' ? roomIn(lane) : [];
    });
    return [...closed, ...this.fitness.lacks.map(({ need }) => need)];
  }

  private async pulse(): Promise<void> {
    try {
      await this.showLife();
      if (++this.beatsInARow >= BEATS_BEFORE_JUDGING) await this.recoverLostJobs();
      await advanceBacklog(this.sql);
      await this.queue.scheduleRecurring(this.sql);
    } catch (error) {
      this.beatsInARow = 0;
      this.logger.warn(`Missed a heartbeat: ${messageOf(error)}`);
    }
  }

  private showLife(): Promise<void> {
    const { draining, lanes } = this.queue;
    const slots = JSON.stringify(Object.fromEntries(lanes.map(({ name, slots }) => [name, slots])));
    const lacks = JSON.stringify(this.fitness.faults);
    return this.lease.renew(this.settings.workerTimeoutSeconds * 1000, async () => {
      await this.sql.execute(BEAT, { ...this.identity, slots, draining, lacks });
      await this.jobs.reconcile();
    });
  }

  private async recoverLostJobs(): Promise<void> {
    await this.sql.execute(FORGET_SILENT, { timeoutSeconds: this.settings.workerTimeoutSeconds });
    const count = await this.sql.execute(TAKE_OVER);
    this.metrics.takeovers.inc(count);
    if (count > 0) this.logger.warn(`Took over ${count} jobs from workers that fell silent.`);
    await this.sql.execute(UNLOCK_UNDELIVERED, { afterSeconds: this.beatSeconds });
  }
}

/** The queue's own connections, so that a busy API cannot starve a heartbeat. A repository would not use them. */
function openPool(connectionString: string): pg.Pool {
  const pool = new pg.Pool({
    connectionString,
    max: CONNECTIONS,
    application_name: 'pawl-queue',
    // A job's own first commit flushes these too. If a crash loses one, the job is delivered again, or found to be done.
    ...poolWith('synchronous_commit = off'),
  });
  // Whoever next needs the connection meets the failure, and reports it.
  const ignore = (): void => undefined;
  return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}
