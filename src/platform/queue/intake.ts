import { EventEmitter, once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import type { RunnerOptions, WorkerEvents, WorkerPool } from 'graphile-worker';
import { unlessAborted } from '../abort.js';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import { messageOf } from '../errors.js';
import { run } from './graphile-worker.js';
import { queueLogger } from './queue-logger.js';

const RETRY_MS = 500;
const STOP_PATIENCE_MS = 2000;

const OPTIONS: RunnerOptions = {
  schema: QUEUE_SCHEMA,
  // A task only takes its job, so one is enough. It also means that no two fetches count on the same free slot.
  concurrency: 1,
  pollInterval: 1000,
  noHandleSignals: true,
  parsedCronItems: [],
  logger: queueLogger,
  // Without batches, a failure to record a job's end is an unhandled rejection. With them it stops the runner.
  preset: { worker: { completeJobBatchDelay: 20, failJobBatchDelay: 0 } },
};

/** After any of these a runner has stopped, or backs off for up to minutes. A new one starts at once. */
const TROUBLES = ['pool:gracefulShutdown', 'pool:listen:error', 'worker:getJob:error'];

/** Keeps a graphile-worker runner delivering jobs, through any outage of the database. */
export class Intake {
  private readonly logger = new Logger('Queue');
  private readonly closing = new AbortController();
  private readonly running: Promise<void>;
  private pool?: WorkerPool;

  constructor(private readonly options: Pick<RunnerOptions, 'pgPool' | 'taskList' | 'forbiddenFlags'>) {
    this.running = this.keepRunning();
  }

  /** Has it look for a job now, since fewer flags are forbidden than before. */
  nudge(): void {
    this.pool?.nudge(1);
  }

  close(): Promise<void> {
    this.closing.abort();
    return this.running;
  }

  private async keepRunning(): Promise<void> {
    const { signal } = this.closing;
    let warned = false;
    while (!signal.aborted) {
      try {
        await this.runUntilTrouble();
        warned = false;
      } catch (error) {
        if (!warned && !signal.aborted) this.logger.warn(`Waiting for the database: ${messageOf(error)}`);
        warned = true;
      }
      await delay(RETRY_MS, undefined, { signal }).catch(() => undefined);
    }
  }

  private async runUntilTrouble(): Promise<void> {
    const events = new EventEmitter() as WorkerEvents;
    const trouble = Promise.race(TROUBLES.map((name) => once(events, name)));
    events.once('pool:create', ({ workerPool }) => {
      this.pool = workerPool;
    });
    events.once('pool:gracefulShutdown', ({ workerPool }) => {
      if (this.pool === workerPool) this.pool = undefined;
    });
    const listening = new Promise<void>((resolve) =>
      events.once('pool:listen:success', ({ client }) => client.once('drain', resolve)),
    );
    const runner = await run({ ...OPTIONS, ...this.options, events });
    // It has logged why.
    runner.promise.catch(() => undefined);
    await unlessAborted(this.closing.signal, trouble).catch(() => undefined);
    // Stopped any sooner, it would send UNLISTEN on a connection that is still busy with LISTEN.
    const stopping = Promise.race([listening, trouble]).then(() => runner.stop());
    // Whatever it leaves locked is delivered again, so one that cannot stop is not waited for.
    await unlessAborted(AbortSignal.timeout(STOP_PATIENCE_MS), stopping).catch(() => undefined);
  }
}
