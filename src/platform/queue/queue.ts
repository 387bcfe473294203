import { Injectable } from '@nestjs/common';
import { PlatformSettings } from '../config/platform.settings.js';
import { QUEUE_SCHEMA } from '../database/data-source.js';
import type { Sql } from '../database/database.js';
import { withTraceParent } from '../telemetry/tracing.js';
import { enqueue, explainFullBacklog, type Line } from './admission.js';
import { HandBack } from './hand-back.js';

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
  /** Work that was accepted earlier is never refused. If it is `resumed`, it also goes ahead of what has not begun. */
  standing?: 'accepted' | 'resumed';
}

/** Lets another job have this one's slot while it waits for `work`. It keeps its turn, and gets the next free slot. */
export type WithoutSlot = <T>(work: Promise<T>) => Promise<T>;

export interface Subscriber<Event> {
  /** Stored with each job, so it has to stay the same across releases. */
  task: string;
  lane: Lane;
  /** Leaves out the events that need no job. */
  wants?(event: Event): boolean;
  /** Makes the job wait for its turn, and not for `runAt`. It takes a lock, so publish such an event last in its transaction. */
  share?(event: Event): Share;
  /** May run more than once. `stopping` fires when the worker has to hand the job back, or has lost it. */
  handle(event: Event, stopping: AbortSignal, jobId: string, withoutSlot: WithoutSlot): Promise<void>;
  /** Takes the place of `handle` once `maxTries` have failed or died, to leave nothing unfinished. */
  giveUp?(event: Event, jobId: string): Promise<void>;
  maxTries?: number;
  /** What a worker must have for it, in the terms of `Fitness`. It is asked only of a worker that lacks something. */
  needs?(event: Event): Promise<string[]>;
  /** Called before a worker that lacks one of those hands the job back, so that the wait can be shown. */
  leave?(event: Event, jobId: string, cause: string): Promise<void>;
}

/** A job is added for a task that has none under way, and none that is due within its period. */
const SCHEDULE = `
  select ${QUEUE_SCHEMA}.add_job(task, run_at => due, job_key => task, flags => array['lane:${CHORES.name}'])
  from (select key as task, now() + make_interval(secs => value::float) as due from json_each_text($1)) as recurring
  where not exists (select from ${QUEUE_SCHEMA}.jobs where key = task and run_at <= due + interval '1 second')
    and not exists (select from pawl.turns where task = recurring.task)`;

@Injectable()
export class Queue {
  private readonly drain = new AbortController();
  private readonly periods: Record<string, number> = {};
  private readonly byTopic = new Map<string, Subscriber<object>[]>();

  constructor(private readonly settings: PlatformSettings) {}

  /** True once this process takes no more jobs, and only finishes those that it has. */
  get draining(): boolean {
    return this.drain.signal.aborted;
  }

  get lanes(): Lane[] {
    return [...new Map(this.subscribers.map(({ lane }) => [lane.name, lane])).values()];
  }

  get subscribers(): Subscriber<object>[] {
    return [...this.byTopic.values()].flat();
  }

  /** Call it from `onModuleInit`, which comes before the workers start. */
  subscribe<Event extends object>(topic: Topic<Event>, subscriber: Subscriber<Event>): void {
    this.byTopic.set(topic.name, [...(this.byTopic.get(topic.name) ?? []), subscriber]);
  }

  /** Has one worker of the installation do a chore, with this pause between. The signal fires when that worker drains. */
  every(seconds: number, task: string, chore: (signal: AbortSignal) => Promise<unknown>): void {
    this.periods[task] = seconds;
    this.subscribe(new Topic(task), {
      task,
      lane: CHORES,
      handle: async () => {
        await chore(this.drain.signal).catch((error: unknown) => {
          throw this.draining ? new HandBack('The worker is draining.') : error;
        });
      },
      // The next period brings the next try.
      maxTries: 1,
      giveUp: () => Promise.resolve(),
    });
  }

  async scheduleRecurring(sql: Sql): Promise<void> {
    await sql.execute(SCHEDULE, [JSON.stringify(this.periods)]);
  }

  beginDrain(): void {
    this.drain.abort(new Error('The worker is draining.'));
  }

  /** Enqueues one job per subscriber, in the transaction that causes the event. */
  async publish<Event extends object>(
    tx: Sql,
    topic: Topic<Event>,
    event: Event,
    runAt?: Date,
  ): Promise<void> {
    const jobs = this.jobsOf(topic, event, runAt);
    if (jobs !== '[]') await tx.execute(`select ${enqueue('$1')}`, [jobs]).catch(explainFullBacklog);
  }

  /** The parameter of `enqueue`, for a statement that publishes by itself. */
  jobsOf<Event extends object>(topic: Topic<Event>, event: Event, runAt?: Date): string {
    const wanting = (this.byTopic.get(topic.name) ?? []).filter((each) => each.wants?.(event) ?? true);
    return JSON.stringify(
      wanting.map((subscriber) => {
        const { standing, ...share } = subscriber.share?.(event) ?? {};
        return {
          task: subscriber.task,
          payload: withTraceParent(event),
          run_at: runAt,
          lane: subscriber.lane.name,
          fresh: standing !== 'resumed',
          max_backlog: standing ? null : this.settings.maxBacklog,
          ...share,
        };
      }),
    );
  }

  /** Refuses work that would later add to one of these backlogs, if that is full. */
  async assertRoom(sql: Sql, lines: Line[]): Promise<void> {
    if (lines.length === 0) return;
    await sql
      .execute(
        `select pawl.assert_room(lane, tenant, owner, $2)
         from json_to_recordset($1) as line (lane text, tenant text, owner text)`,
        [JSON.stringify(lines), this.settings.maxBacklog],
      )
      .catch(explainFullBacklog);
  }
}
