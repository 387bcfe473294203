import { addPair, examples } from '../arguments.js';
import { graphql } from '../graphql.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';
import { addCommonTriggerCommands, lastFiringOf, targetOf, TRIGGER } from './triggers.js';

const SCHEDULE = graphql(`fragment Schedule on Schedule { ...Trigger cron timeZone params nextTimes }`, [
  TRIGGER,
]);
const SCHEDULES = graphql(
  `query Schedules($environment: String, $first: Int, $after: String) {
    schedules(environment: $environment, first: $first, after: $after) {
      nodes { ...Schedule } pageInfo { hasNextPage endCursor } } }`,
  [SCHEDULE],
);
const SET = graphql(
  `mutation ScheduleSet($input: ScheduleSetInput!) { scheduleSet(input: $input) {
    schedule { ...Schedule } userErrors { code message field stage file line } } }`,
  [SCHEDULE],
);

export function addScheduleCommands(program: Program): void {
  const schedules = program.command('schedules').description('start runs by the clock');

  schedules
    .command('set')
    .description('create a schedule, or change the parts of it that you name')
    .argument('<name>')
    .option('--create', 'refuse if there is one of this name already')
    .option('--agent <name>', 'the agent to run')
    .option('--workflow <name>', 'or the workflow to run')
    .option('--cron <line>', 'minute, hour, day, month and weekday')
    .option('--time-zone <zone>', 'an IANA name (at first: UTC)')
    .option('-p, --param <name=value>', 'one param, as text; may be repeated', addPair, {})
    .option('--params <json>', 'a JSON object, @file, or @- for stdin; params are replaced as a whole')
    .addHelpText(
      'after',
      examples(
        "pawl schedules set morning --agent greeter --cron '30 9 * * mon-fri' --time-zone Europe/Paris -p name=team",
        'pawl schedules set morning --cron @daily',
      ),
    )
    .action(async (name, { param, params: given, ...options }) => {
      const session = new Session(program.opts());
      const namesParams = given !== undefined || Object.keys(param).length > 0;
      const params = namesParams ? { ...(await readObject(given ?? '{}')), ...param } : undefined;
      const input = { ...options, environment: session.environment, name, params };
      const { schedule } = await session.api.mutate(SET, input);
      const times = schedule.nextTimes.map((time) => `\n  ${localTime(time, schedule.timeZone)}`).join('');
      session.answer(
        schedule,
        schedule.paused
          ? `${name} is saved, and still paused.`
          : `${name} runs ${targetOf(schedule)} next at these times in ${schedule.timeZone}:${times}`,
      );
    });

  schedules
    .command('list')
    .description('show the schedules, with the next time and the last result of each')
    .addHelpText('after', examples('pawl schedules list'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(SCHEDULES, {}),
        {
          NAME: ({ name }) => name,
          RUNS: targetOf,
          CRON: ({ cron }) => cron,
          ZONE: ({ timeZone }) => timeZone,
          NEXT: ({ nextTimes: [next], timeZone }) => (next ? localTime(next, timeZone) : 'paused'),
          LAST: lastFiringOf,
        },
        'There is no schedule yet.',
      );
    });

  addCommonTriggerCommands(program, schedules, 'schedule', 'morning');
}

/** Such as `Mon 2027-01-04 09:30`. */
function localTime(iso: string, timeZone: string): string {
  const format = (locale: string, options: Intl.DateTimeFormatOptions): string =>
    new Date(iso).toLocaleString(locale, { ...options, timeZone });
  return `${format('en', { weekday: 'short' })} ${format('sv', { dateStyle: 'short', timeStyle: 'short' })}`;
}
