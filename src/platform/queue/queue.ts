import { Injectable } from '@nestjs/common';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';

/** A kind of event. A lower module publishes it, and higher ones subscribe without its knowing them. */
export class Topic<Event> {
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

export interface Subscriber<Event> {
  /** Stored with each job, so it has to stay the same across releases. */
  task: string;
  lane: Lane;
  /** Leaves out the events that need no job. */
  wants?(event: Event): boolean;
  /** May run more than once. `stopping` fires when the worker has to hand the job back. */
  handle(event: Event, stopping: AbortSignal): Promise<void>;
  /** Takes the place of `handle` once `maxTries` have failed or died, to leave nothing unfinished. */
  giveUp?(event: Event): Promise<void>;
  maxTries?: number;
}

@Injectable()
export class Queue {
  private readonly byTopic = new Map<string, Subscriber<unknown>[]>();

  get subscribers(): Subscriber<unknown>[] {
    return [...this.byTopic.values()].flat();
  }

  /** Call it from `onModuleInit`, which comes before the workers start. */
  subscribe<Event>(topic: Topic<Event>, subscriber: Subscriber<Event>): void {
    this.byTopic.set(topic.name, [...(this.byTopic.get(topic.name) ?? []), subscriber]);
  }

  /** Enqueues one job per subscriber, in the transaction that causes the event. */
  async publish<Event>(tx: Sql, topic: Topic<Event>, event: Event, runAt?: Date): Promise<void> {
    const jobs = this.jobsOf(topic, event, runAt);
    if (jobs !== '[]') await tx.execute(`select ${enqueue('$1')}`, [jobs]);
  }

  /** The parameter of `enqueue`, for a statement that publishes by itself. */
  jobsOf<Event>(topic: Topic<Event>, event: Event, runAt?: Date): string {
    const wanting = (this.byTopic.get(topic.name) ?? []).filter((each) => each.wants?.(event) ?? true);
    return JSON.stringify(wanting.map(({ task }) => ({ task, payload: event, run_at: runAt })));
  }
}

/** An SQL expression that enqueues the jobs in a parameter. */
export const enqueue = (parameter: string): string =>
  `(select count(${QUEUE_SCHEMA}.add_job(task, payload, run_at => run_at))
    from json_to_recordset(${parameter}) as job (task text, payload json, run_at timestamptz))`;
