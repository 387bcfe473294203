import { Injectable } from '@nestjs/common';
import { PlatformSettings } from '../config/platform.settings.js';
import type { Sql } from '../database/database.js';
import { withTraceParent } from '../telemetry/tracing.js';
import { ASSERT_ROOM, ENQUEUE, explainFullBacklog, type Line } from './backlog.store.js';
import { HandBack } from './hand-back.js';
import { CHORES, Topic, type Lane, type Subscriber } from './subscriber.js';
import { SCHEDULE_RECURRING } from './turn.store.js';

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
    await sql.execute(SCHEDULE_RECURRING, { lane: CHORES.name, periods: JSON.stringify(this.periods) });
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
    if (jobs !== '[]') await tx.execute(ENQUEUE, { jobs }).catch(explainFullBacklog);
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
    const values = { lines: JSON.stringify(lines), maxBacklog: this.settings.maxBacklog };
    await sql.execute(ASSERT_ROOM, values).catch(explainFullBacklog);
  }
}
