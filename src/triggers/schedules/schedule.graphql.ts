import { ArgsType, Field, InputType, ObjectType } from '@nestjs/graphql';
import { connectionOf, doc, JsonScalar, maybe, orElse, Payload } from '../../platform/index.js';
import { TriggerInput, TriggerType } from '../trigger.graphql.js';

const CRON = 'Five fields, such as "30 9 * * mon-fri", or a name such as "@daily".';

@ObjectType('Schedule', {
  ...doc('Starts a run at the times of a cron line.'),
  implements: () => TriggerType,
})
export class ScheduleType extends TriggerType {}

export const ScheduleConnection = connectionOf(ScheduleType, 'Schedule');

@ArgsType()
export class CronTimesArgs {
  @Field(() => String, doc(CRON)) cron!: string;
  @Field(() => String, orElse('UTC', 'An IANA name.')) timeZone?: string | null;
}

@InputType(doc('A schedule to create or change. What is left out stays as it is.'))
export class ScheduleSetInput extends TriggerInput {
  @Field(() => String, maybe(CRON)) cron?: string | null;
  @Field(() => String, maybe('An IANA name, such as "Europe/Paris". At first it is UTC.'))
  timeZone?: string | null;

  @Field(() => JsonScalar, maybe('Checked now, and again by the version that each run binds.'))
  params?: unknown;
}

@ObjectType(doc('The result of setting a schedule.'))
export class SchedulePayload extends Payload {
  @Field(() => ScheduleType, maybe('The schedule.')) schedule?: ScheduleType;
}
