import { lastFiringOf, listAll, targetOf, TRIGGER, type Trigger } from '../actions/triggers.js';
import { examples } from '../arguments.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';
import { addPair } from './run.js';
import { addCommonTriggerCommands } from './triggers.js';

interface Schedule extends Trigger {
  cron: string;
  timeZone: string;
  nextTimes: string[];
}

const SCHEDULE = `${TRIGGER} cron timeZone params nextTimes`;

export function addScheduleCommands(program: Program): void {
  const schedules = program.command('schedules').description('start runs by the clock');

  schedules
    .command('set')
    .description('create a schedule, or change the parts of it that you name')
    .argument('<name>')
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
      const { schedule } = await session.api.mutate<{ schedule: Schedule }>(
        'scheduleSet',
        { ...options, environment: session.environment, name, params },
        `schedule { ${SCHEDULE} }`,
      );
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
        await listAll<Schedule>(session, 'schedules', SCHEDULE),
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
