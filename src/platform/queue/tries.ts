import { Logger } from '@nestjs/common';
import type { Job } from 'graphile-worker';
import { isOutage, outlastOutage } from '../database/outage.js';
import { MachineFault, messageOf } from '../errors.js';
import { BlobStoreError } from '../storage/blob-store.js';
import { logAbout } from '../telemetry/json-logger.js';
import type { Metrics } from '../telemetry/metrics.js';
import { traced } from '../telemetry/tracing.js';
import type { Fitness, Lack } from './fitness.js';
import { HandBack, Shed } from './hand-back.js';
import { roomIn, type Share, type Subscriber, type WithoutSlot } from './subscriber.js';
import type { Holds } from './turn.store.js';

const DEFAULT_MAX_TRIES = 4;
const STORE_RETRY_MS = 5000;

/** A job that this worker holds. */
export interface Held {
  job: Job;
  subscriber: Subscriber<object>;
  /** How many earlier tries failed or died. */
  failures: number;
  /** False for work with no owner, and for a job that was put back while its turn was lent. */
  hasTurn: boolean;
  /** Fires when the worker has to hand the job back, or has lost it. */
  signal: AbortSignal;
  /** Whether a failure is to be put down to a shortage of memory that other jobs had a part in. */
  isExcused(): boolean;
  withoutSlot: WithoutSlot;
}

interface Ending {
  outcome: 'done' | 'given_up' | 'failed' | 'handed_back';
  cause?: string;
  retryAt?: Date;
  /** The line in which it has to wait for a turn. */
  rejoins?: Share;
}

/** Makes one try at a job, and then ends its turn or puts it back. */
export class Tries {
  private readonly logger = new Logger('Queue');

  constructor(
    private readonly holds: Holds,
    private readonly fitness: Fitness,
    private readonly metrics: Metrics,
  ) {}

  /** It does not throw. A job whose end cannot be recorded stays held, until a heartbeat or a takeover frees it. */
  async make(held: Held): Promise<void> {
    const { job, subscriber, failures, signal } = held;
    const { task } = subscriber;
    const { traceparent, ...event } = job.payload as Record<string, unknown>;
    const about = { task, ...idsOf(event), try: failures + 1 };
    let ending: Ending = { outcome: 'failed' };
    const work = async (): Promise<void> => {
      const stopTimer = this.metrics.jobSeconds.startTimer({ task });
      try {
        ending = await this.attempt(held, event);
      } catch (error) {
        this.logger.error(error, about);
        throw error;
      } finally {
        const { outcome } = ending;
        this.metrics.jobs.inc({ task, outcome });
        this.logger.log('Job ended.', { ...about, outcome, seconds: stopTimer() });
      }
    };
    await logAbout(about, () => traced(`job ${task}`, about, work, traceparent)).catch(
      (error: unknown) => (ending.cause = messageOf(error)),
    );
    await outlastOutage(() => this.record(job, ending), signal).catch((error: unknown) =>
      this.logger.warn(`Could not record the end of a job: ${messageOf(error)}`, about),
    );
  }

  /** Throws if the try has failed. */
  private async attempt(held: Held, event: object): Promise<Ending> {
    const { signal } = held;
    try {
      signal.throwIfAborted();
      // An outage of the database is no fault of the job's, so it uses up no try.
      return await outlastOutage(() => this.handleIfFit(held, event), signal);
    } catch (error) {
      if (signal.reason instanceof Shed) return this.makeRoom(held, event, signal.reason);
      if (error instanceof HandBack || signal.aborted) return { outcome: 'handed_back' };
      if (held.isExcused()) return this.makeRoom(held, event, new Shed());
      throw error;
    }
  }

  private async makeRoom(held: Held, event: object, { message }: Shed): Promise<Ending> {
    this.logger.warn(`A job was handed back. ${message}`);
    const lack = { need: roomIn(held.subscriber.lane), cause: message };
    return this.leave(held, event, lack).catch((): Ending => ({ outcome: 'handed_back' }));
  }

  private async handleIfFit(held: Held, event: object): Promise<Ending> {
    const { job, subscriber, failures, signal } = held;
    const needs = async (): Promise<string[]> => (await subscriber.needs?.(event)) ?? [];
    // A worker that lacks nothing spares itself the question.
    const known = this.fitness.lacks.length > 0 && this.fitness.find(await needs());
    if (known) return this.leave(held, event, known);
    if (subscriber.giveUp && failures >= (subscriber.maxTries ?? DEFAULT_MAX_TRIES)) {
      await subscriber.giveUp(event, job.id);
      return { outcome: 'given_up' };
    }
    const share = held.hasTurn ? undefined : subscriber.share?.(event);
    if (share?.owner && (await this.mayWait(held, event))) return { outcome: 'handed_back', rejoins: share };
    try {
      await subscriber.handle(event, signal, job.id, held.withoutSlot);
      return { outcome: 'done' };
    } catch (error) {
      if (error instanceof HandBack || signal.aborted || isOutage(error)) throw error;
      if (error instanceof BlobStoreError) return this.awaitStore(held, event, error);
      // A fault is the worker's only if a probe agrees. Otherwise a job that causes one would be tried for ever.
      const need = error instanceof MachineFault ? error.need : undefined;
      const found = await this.fitness.examine(need ? [need] : await needs());
      if (found) return this.leave(held, event, found);
      throw error;
    }
  }

  private async mayWait({ job, subscriber }: Held, event: object): Promise<boolean> {
    try {
      await subscriber.leave?.(event, job.id, 'It waits for its turn.');
      return true;
    } catch (error) {
      if (error instanceof HandBack) return false;
      throw error;
    }
  }

  private async leave({ job, subscriber }: Held, event: object, lack: Lack): Promise<Ending> {
    await this.holds.noteLack(job.id, lack);
    await subscriber.leave?.(event, job.id, lack.cause);
    return { outcome: 'handed_back' };
  }

  /** Nor is an outage of the store the job's fault. No probe would find a full one, so the job itself tries again. */
  private async awaitStore(held: Held, event: object, { message }: BlobStoreError): Promise<Ending> {
    this.logger.warn(`The job waits. ${message}`);
    const ending = await this.leave(held, event, { need: 'blob-store', cause: message });
    return { ...ending, retryAt: new Date(Date.now() + STORE_RETRY_MS) };
  }

  private record({ id, run_at: runAt }: Job, { outcome, cause, retryAt, rejoins }: Ending): Promise<void> {
    if (rejoins) return this.holds.rejoin(id, rejoins);
    if (outcome === 'done' || outcome === 'given_up') return this.holds.finish(id);
    return this.holds.putBack(id, { runAt: retryAt ?? runAt, failed: outcome === 'failed', cause });
  }
}

/** What a log line or a span may say of an event: its ids, and none of its data. */
function idsOf(event: object): Record<string, string> {
  const isId = (entry: [string, unknown]): entry is [string, string] =>
    entry[0].endsWith('Id') && typeof entry[1] === 'string';
  return Object.fromEntries(Object.entries(event).filter(isId));
}
