import { setMaxListeners } from 'node:events';
import { hostname } from 'node:os';
import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { runTaskList, type Task, type WorkerPool } from 'graphile-worker';
import pg from 'pg';
import { PLATFORM_OPTIONS, type PlatformOptions } from '../config/options.js';
import { PlatformSettings } from '../config/platform.settings.js';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import { Database } from '../database/database.js';
import { messageOf } from '../errors.js';
import { beat, freeJobsOfSilentWorkers } from './heartbeat.entity.js';
import { queueLogger } from './queue-logger.js';
import { Queue, type Lane, type Subscriber } from './queue.js';

const DEFAULT_MAX_TRIES = 4;
const BEATS_PER_TIMEOUT = 5;

/** Works through the queue, with one graphile-worker pool per lane. */
@Injectable()
export class Workers implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Workers.name);
  private readonly stopping = new AbortController();
  private pools: { lane: Lane; pool: WorkerPool }[] = [];
  private connections?: pg.Pool;
  private pulse?: NodeJS.Timeout;

  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly settings: PlatformSettings,
    private readonly database: Database,
    private readonly queue: Queue,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  async onApplicationBootstrap(): Promise<void> {
    if (!this.options.worker) return;
    const lanes = [...new Map(this.queue.subscribers.map(({ lane }) => [lane.name, lane])).values()];
    const connections = this.connect(lanes.length);
    this.pools = lanes.map((lane) => ({ lane, pool: this.work(lane, connections) }));
    await this.showLife();
    const intervalMs = (this.settings.workerTimeoutSeconds * 1000) / BEATS_PER_TIMEOUT;
    this.pulse = setInterval(() => void this.showLife(), intervalMs);
  }

  async onModuleDestroy(): Promise<void> {
    const deadline = setTimeout(
      () => this.stopping.abort(new Error('The worker is stopping.')),
      this.settings.drainSeconds * 1000,
    );
    await Promise.all(this.pools.map(async ({ pool }) => pool.gracefulShutdown()));
    clearTimeout(deadline);
    clearInterval(this.pulse);
    await this.connections?.end();
  }

  /** Each lane keeps one connection to listen on, and they share a few more to take and end jobs. */
  private connect(laneCount: number): pg.Pool {
    const warn = (error: Error): void => this.logger.warn(`Lost a queue connection: ${error.message}`);
    this.connections = new pg.Pool({
      connectionString: this.options.databaseUrl,
      application_name: 'pawl-queue',
      max: laneCount + 4,
    });
    return this.connections.on('error', warn).on('connect', (client) => client.on('error', warn));
  }

  private work(lane: Lane, connections: pg.Pool): WorkerPool {
    const subscribers = this.queue.subscribers.filter((subscriber) => subscriber.lane.name === lane.name);
    return runTaskList(
      {
        schema: QUEUE_SCHEMA,
        concurrency: lane.slots,
        pollInterval: 1000,
        noHandleSignals: true,
        logger: queueLogger,
      },
      Object.fromEntries(subscribers.map((subscriber) => [subscriber.task, this.taskOf(subscriber)])),
      connections,
    );
  }

  private taskOf(subscriber: Subscriber<unknown>): Task {
    return (event, { job }) =>
      subscriber.giveUp && job.attempts > (subscriber.maxTries ?? DEFAULT_MAX_TRIES)
        ? subscriber.giveUp(event)
        : subscriber.handle(event, this.stopping.signal);
  }

  private async showLife(): Promise<void> {
    const here = { host: hostname(), pid: process.pid };
    try {
      await beat(
        this.database,
        this.pools.map(({ lane, pool }) => ({
          ...here,
          poolId: pool.id,
          lane: lane.name,
          slots: lane.slots,
        })),
      );
      await freeJobsOfSilentWorkers(this.database, this.settings.workerTimeoutSeconds);
    } catch (error) {
      this.logger.warn(`Missed a heartbeat: ${messageOf(error)}`);
    }
  }
}
