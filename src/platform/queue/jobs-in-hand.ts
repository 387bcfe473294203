import { Logger } from '@nestjs/common';
import type { Job } from 'graphile-worker';
import type { Sql } from '../database/database.js';
import { isOutage, outlastOutage } from '../database/outage.js';
import type { Metrics } from '../telemetry/metrics.js';
import { logAbout } from '../telemetry/json-logger.js';
import { traced } from '../telemetry/tracing.js';
import { HandBack } from './hand-back.js';
import { handBack, jobsLockedBy } from './job-holds.js';
import type { Subscriber } from './queue.js';

const DEFAULT_MAX_TRIES = 4;

type Outcome = 'done' | 'failed' | 'given_up' | 'handed_back';

/** The jobs that this worker is doing. */
export class JobsInHand {
  private readonly logger = new Logger('Queue');
  private readonly held = new Map<string, AbortController>();
  private unheld: string[] = [];

  constructor(
    private readonly sql: Sql,
    private readonly metrics: Metrics,
    private readonly stopping: AbortSignal,
  ) {
    stopping.addEventListener('abort', () => this.held.forEach((job) => job.abort(stopping.reason)));
  }

  do(subscriber: Subscriber<object>, job: Job): Promise<void> {
    const { task } = subscriber;
    const { traceparent, ...event } = job.payload as Record<string, unknown>;
    const about = { task, ...idsOf(event), try: job.attempts };
    const work = async (): Promise<void> => {
      const stopTimer = this.metrics.jobSeconds.startTimer({ task });
      let outcome: Outcome = 'failed';
      try {
        outcome = await this.attempt(subscriber, event, job);
      } catch (error) {
        this.logger.error(error, about);
        throw error;
      } finally {
        this.metrics.jobs.inc({ task, outcome });
        this.logger.log('Job ended.', { ...about, outcome, seconds: stopTimer() });
      }
    };
    return logAbout(about, () => traced(`job ${task}`, about, work, traceparent));
  }

  /** Stops the jobs that were taken over, and frees those that were locked for us in an answer that got lost. */
  async reconcile(poolIds: string[]): Promise<void> {
    const heldBefore = [...this.held];
    const locked = await jobsLockedBy(this.sql, poolIds);
    for (const [id, job] of heldBefore) if (!locked.has(id)) job.abort(new Error('The job was taken over.'));
    // A job is also locked but not held for a moment at each end of its life, so it takes two sightings.
    const unheld = [...locked].filter((id) => !this.held.has(id));
    const strays = unheld.filter((id) => this.unheld.includes(id));
    this.unheld = unheld;
    if (strays.length > 0) await handBack(this.sql, strays);
  }

  private async attempt(subscriber: Subscriber<object>, event: object, job: Job): Promise<Outcome> {
    const controller = new AbortController();
    this.held.set(job.id, controller);
    try {
      this.stopping.throwIfAborted();
      if (subscriber.giveUp && job.attempts > (subscriber.maxTries ?? DEFAULT_MAX_TRIES)) {
        await subscriber.giveUp(event, job.id);
        return 'given_up';
      }
      // An outage of the database is no fault of the job's, so it uses up no try.
      await outlastOutage(
        () => subscriber.handle(event, controller.signal, job.id),
        controller.signal,
        isOutage,
      );
      return 'done';
    } catch (error) {
      if (!(error instanceof HandBack) && !controller.signal.aborted && !this.stopping.aborted) throw error;
      await handBack(this.sql, [job.id]);
      return 'handed_back';
    } finally {
      this.held.delete(job.id);
    }
  }
}

/** What a log line or a span may say of an event: its ids, and none of its data. */
function idsOf(event: object): Record<string, string> {
  const isId = (entry: [string, unknown]): entry is [string, string] =>
    entry[0].endsWith('Id') && typeof entry[1] === 'string';
  return Object.fromEntries(Object.entries(event).filter(isId));
}
