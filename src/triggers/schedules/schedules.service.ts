import { Injectable } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import { Database, largeColumn, type Page } from '../../platform/database/index.js';
import { DomainError, type JsonObject } from '../../platform/index.js';
import { Queue } from '../../platform/queue/index.js';
import { DispatchCheck } from '../../runs/index.js';
import type { ListRequest } from '../named-rows.js';
import type { Schedule, ScheduleSummary, Trigger } from '../trigger.entity.js';
import type { Named } from '../trigger.graphql.js';
import { TriggersService, type Draft } from '../triggers.service.js';
import { readTimetable, timesAfter } from './cron.js';
import type { ScheduleSetInput } from './schedule.graphql.js';
import { ScheduleDue } from './schedule.job.js';

// PostgreSQL cannot take apart JSON that holds a NUL, as params may, so they are dropped here.
function withoutParams(row: Trigger): Trigger {
  const { cron, timeZone } = (row as Schedule).config;
  return { ...row, config: { cron, timeZone } } as Trigger;
}

@Injectable()
export class SchedulesService {
  readonly configOf = largeColumn<Schedule['config']>(this.database, 'pawl.triggers', 'config');

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly triggers: TriggersService,
    private readonly dispatches: DispatchCheck,
  ) {}

  list(caller: Caller, request: ListRequest = {}): Promise<Page<ScheduleSummary>> {
    return this.triggers.list(caller, 'schedule', request, withoutParams);
  }

  async find(caller: Caller, { environment, name }: Named): Promise<Schedule | null> {
    return (await this.triggers.list(caller, 'schedule', { environment, name })).nodes[0] ?? null;
  }

  set(caller: Caller, input: ScheduleSetInput): Promise<Schedule> {
    return this.triggers.edit(caller, 'schedule', input, (draft) => this.save(caller, draft, input));
  }

  private async save(caller: Caller, draft: Draft<'schedule'>, input: ScheduleSetInput): Promise<Schedule> {
    const earlier = draft.earlier?.config;
    const line = input.cron ?? earlier?.cron;
    if (line === undefined)
      throw new DomainError('INVALID_INPUT', 'A new schedule needs a cron line.', { field: 'cron' });
    const timetable = readTimetable(line, input.timeZone ?? earlier?.timeZone ?? 'UTC');
    const params = (input.params === undefined ? earlier?.params : input.params) ?? {};
    await this.dispatches.check(caller, { ...draft.base, params });

    // With the same times it keeps its place, so a save cannot skip a time that is just due.
    const keepsTimes = timetable.cron === earlier?.cron && timetable.timeZone === earlier.timeZone;
    const [dueAt] = keepsTimes ? [] : timesAfter(timetable, new Date(), 1);
    const config = { ...timetable, params: params as JsonObject };
    return this.database.transaction(async (tx) => {
      const schedule = await this.triggers.save(tx, caller, draft, { config, dueAt });
      if (dueAt) await this.queue.publish(tx, ScheduleDue, { scheduleId: schedule.id }, dueAt);
      return schedule;
    });
  }
}
