import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import {
  bulky,
  doc,
  DomainError,
  JsonScalar,
  Room,
  toPayload,
  type JsonObject,
  type ResponseRoom,
} from '../../platform/index.js';
import { Sponsors } from '../sponsors.js';
import type { Schedule, ScheduleSummary } from '../trigger.entity.js';
import { NamedPageArgs } from '../trigger.graphql.js';
import { readTimetable, timesAfter } from './cron.js';
import {
  CronTimesArgs,
  ScheduleConnection,
  SchedulePayload,
  ScheduleSetInput,
  ScheduleType,
} from './schedule.graphql.js';
import { SchedulesService } from './schedules.service.js';

const TIMES_SHOWN = 5;

@Resolver(() => ScheduleType)
export class SchedulesResolver {
  constructor(
    private readonly service: SchedulesService,
    private readonly sponsors: Sponsors,
  ) {}

  @Query(() => ScheduleConnection, doc("An environment's schedules, by name."))
  schedules(@CurrentCaller() caller: Caller, @Args() args: NamedPageArgs): Promise<Page<ScheduleSummary>> {
    return this.service.list(caller, args);
  }

  @Query(() => [Date], bulky('The next five times of a cron line.'))
  cronTimes(@Args() { cron, timeZone }: CronTimesArgs): Date[] {
    return timesAfter(readTimetable(cron, timeZone ?? 'UTC'), new Date(), TIMES_SHOWN);
  }

  @Mutation(() => SchedulePayload, doc('Creates a schedule, or changes the one of that name. Needs RUN.'))
  scheduleSet(
    @CurrentCaller() caller: Caller,
    @Args('input') input: ScheduleSetInput,
  ): Promise<SchedulePayload> {
    return toPayload(async () => ({ schedule: await this.service.set(caller, input) }));
  }

  @ResolveField(() => String, doc('When it fires.'))
  cron(@Parent() { config }: Schedule): string {
    return config.cron;
  }

  @ResolveField(() => String, doc('The zone whose clock the cron line follows.'))
  timeZone(@Parent() { config }: Schedule): string {
    return config.timeZone;
  }

  @ResolveField(() => JsonScalar, bulky('What each run is dispatched with.'))
  async params(
    @Parent() { id, config }: Schedule | ScheduleSummary,
    @Room() room: ResponseRoom,
  ): Promise<JsonObject> {
    if ('params' in config) return config.params;
    const stored = await this.service.configOf(room, id);
    if (!stored) throw new DomainError('TRIGGER_NOT_FOUND', 'A schedule was deleted meanwhile. Ask again.');
    return stored.params;
  }

  @ResolveField(() => [Date], bulky('Its next five times. None while it is paused.'))
  async nextTimes(@Parent() schedule: Schedule): Promise<Date[]> {
    const paused = schedule.paused || (await this.sponsors.anyRevoked(schedule));
    return paused ? [] : timesAfter(schedule.config, new Date(), TIMES_SHOWN);
  }
}
