import { Injectable } from '@nestjs/common';
import { PlatformSettings } from '../config/platform.settings.js';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';
import { withTraceParent } from '../telemetry/tracing.js';

/** A kind of event. A lower module publishes it, and higher ones subscribe without its knowing them. */
export class Topic<Event extends object> {
  readonly event?: Event;

  constructor(readonly name: string) {}
}

/** A set of worker slots. Work in one lane never waits for another's. */
export interface Lane {
  name: string;
  slots: number;
}

/** For short jobs that only touch the database or send a request. */
export const CHORES: Lane = { name: 'chores', slots: 4 };

/** Whose limits a job counts against. */
export interface Share {
  tenant: string;
  owner: string;
  /** Work that was accepted earlier. It goes ahead of the owner's backlog, even a full one. */
  resumed?: boolean;
}

export interface Subscriber<Event> {
  /** Stored with each job, so it has to stay the same across releases. */
  task: string;
  lane: Lane;
  /** Leaves out the events that need no job. */
  wants?(event: Event): boolean;
  /** Makes the job wait for its turn, and not for `runAt`. It takes a lock, so publish such an event last in its transaction. */
  share?(event: Event): Share | null;
  /** May run more than once. `stopping` fires when the worker has to hand the job back, or has lost it. */
  handle(event: Event, stopping: AbortSignal, jobId: string): Promise<void>;
  /** Takes the place of `handle` once `maxTries` have failed or died, to leave nothing unfinished. */
  giveUp?(event: Event, jobId: string): Promise<void>;
  maxTries?: number;
}

@Injectable()
export class Queue {
  /** True once this process takes no more jobs, and only finishes those that it has. */
  draining = false;
  private readonly byTopic = new Map<string, Subscriber<object>[]>();

  constructor(private readonly settings: PlatformSettings) {}

  get subscribers(): Subscriber<object>[] {
    return [...this.byTopic.values()].flat();
  }

  /** Call it from `onModuleInit`, which comes before the workers start. */
  subscribe<Event extends object>(topic: Topic<Event>, subscriber: Subscriber<Event>): void {
    this.byTopic.set(topic.name, [...(this.byTopic.get(topic.name) ?? []), subscriber]);
  }

  /** Enqueues one job per subscriber, in the transaction that causes the event. */
  async publish<Event extends object>(
    tx: Sql,
    topic: Topic<Event>,
    event: Event,
    runAt?: Date,
  ): Promise<void> {
    const jobs = this.jobsOf(topic, event, runAt);
    if (jobs !== '[]') await tx.execute(`select ${enqueue('$1')}`, [jobs]);
  }

  /** The parameter of `enqueue`, for a statement that publishes by itself. */
  jobsOf<Event extends object>(topic: Topic<Event>, event: Event, runAt?: Date): string {
    const wanting = (this.byTopic.get(topic.name) ?? []).filter((each) => each.wants?.(event) ?? true);
    return JSON.stringify(
      wanting.map((subscriber) => ({
        task: subscriber.task,
        payload: withTraceParent(event),
        run_at: runAt,
        lane: subscriber.lane.name,
        max_backlog: this.settings.maxBacklog,
        ...subscriber.share?.(event),
      })),
    );
  }
}

/** An SQL expression that enqueues the jobs in a parameter. */
export const enqueue = (parameter: string): string =>
  `(select count(case when owner is null then (${QUEUE_SCHEMA}.add_job(task, payload, run_at => run_at)).id::text
       else pawl.enqueue((lane, tenant, owner, null, task, payload), max_backlog, resumed is true)::text end)
    from json_to_recordset(${parameter}) as job (
      task text, payload json, run_at timestamptz, lane text, tenant text, owner text, max_backlog int, resumed boolean))`;
