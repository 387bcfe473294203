import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Raw, Repository } from 'typeorm';
import { INSTALLATION_KEY } from '../../access/index.js';
import { Database, InjectRepository, type Sql } from '../../platform/database/index.js';
import { DomainError } from '../../platform/index.js';
import { CHORES, Queue, Topic } from '../../platform/queue/index.js';
import type { RunError } from '../../runs/index.js';
import { failedWith, type NewFiring } from '../firing.entity.js';
import { FiringsService } from '../firings.service.js';
import { Trigger, type Schedule } from '../trigger.entity.js';
import { MOVE_ON } from '../trigger.store.js';
import { timesAfter, type Timetable } from './cron.js';

export const ScheduleDue = new Topic<{ scheduleId: string }>('schedule.due');
export const ScheduleFailed = new Topic<{
  firingId: string;
  schedule: Pick<Schedule, 'environment' | 'name' | 'agent' | 'workflow'>;
  error: RunError;
}>('schedule.failed');

type Due = Schedule & { dueAt: Date };

const MAX_MISSED_COUNTED = 1000;
const GAVE_UP = {
  code: 'PLATFORM_ERROR',
  message: "It could not be dispatched. The server's log has the cause.",
};

/** Fires a schedule, and enqueues its next time in the transaction that moves it on. */
@Injectable()
export class ScheduleJob implements OnModuleInit {
  constructor(
    private readonly database: Database,
    @InjectRepository(Trigger) private readonly schedules: Repository<Due>,
    private readonly queue: Queue,
    private readonly firings: FiringsService,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(ScheduleDue, {
      task: 'schedule',
      lane: CHORES,
      // A dispatch signs its run.
      needs: () => Promise.resolve([INSTALLATION_KEY]),
      handle: ({ scheduleId }) => this.tick(scheduleId, (schedule) => this.start(schedule)),
      giveUp: ({ scheduleId }) => this.tick(scheduleId, () => failedWith(GAVE_UP)),
    });
  }

  private async tick(id: string, fire: (schedule: Due) => NewFiring | Promise<NewFiring>): Promise<void> {
    // The database's clock decides, as it does for the queue. A job from before an edit finds nothing due.
    const schedule = await this.schedules.findOneBy({ id, dueAt: Raw((dueAt) => `${dueAt} <= now()`) });
    if (!schedule) return;
    const { config, dueAt, paused } = schedule;
    const now = new Date(Math.max(Date.now(), dueAt.getTime()));
    const [next] = timesAfter(config, now, 1);
    const firing = paused
      ? null
      : { ...(await fire(schedule)), dueAt, missed: countTimes(config, dueAt, now) };
    await this.database.transaction(async (tx) => {
      const moved = await tx.execute(MOVE_ON, { id, dueAt, next });
      if (moved && next) await this.queue.publish(tx, ScheduleDue, { scheduleId: id }, next);
      if (firing) await this.record(tx, schedule, firing);
    });
  }

  private async start(schedule: Due): Promise<NewFiring> {
    try {
      return await this.firings.start(schedule, schedule.config.params, schedule.dueAt.toISOString());
    } catch (error) {
      if (error instanceof DomainError) return failedWith(error);
      throw error;
    }
  }

  private async record(tx: Sql, due: Due, firing: NewFiring): Promise<void> {
    const recorded = await this.firings.record(tx, due, firing);
    if (!recorded?.error) return;
    const { environment, name, agent, workflow } = due;
    const schedule = { environment, name, agent, workflow };
    await this.queue.publish(tx, ScheduleFailed, { firingId: recorded.id, schedule, error: recorded.error });
  }
}

/** How many times lie after one moment, up to another. */
function countTimes(timetable: Timetable, after: Date, until: Date): number {
  for (let limit = 1; ; limit *= 10) {
    const passed = timesAfter(timetable, after, limit).filter((time) => time <= until).length;
    if (passed < limit || limit >= MAX_MISSED_COUNTED) return passed;
  }
}
