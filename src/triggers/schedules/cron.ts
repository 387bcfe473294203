import { Cron } from 'croner';
import { DomainError, messageOf } from '../../platform/index.js';

export interface Timetable {
  cron: string;
  timeZone: string;
}

const MAX_LINE_LENGTH = 500;
const FORM = 'Write minute, hour, day, month and weekday, such as "30 9 * * mon-fri".';

/** Checks a line and a zone, and gives them in the spelling that is stored. */
export function readTimetable(line: string, zone: string): Timetable {
  const timetable = { cron: line.trim().replace(/\s+/g, ' '), timeZone: readZone(zone.trim()) };
  const problem = problemOf(timetable);
  if (!problem) return timetable;
  throw new DomainError('BAD_CRON', `The cron line "${timetable.cron.slice(0, 80)}" ${problem}`, {
    field: 'cron',
  });
}

/** The next times after a moment. */
export function timesAfter({ cron, timeZone }: Timetable, moment: Date, count: number): Date[] {
  // When the clocks change, "30 2,14 * * *" has to fire as often as on any other day.
  return new Cron(cron, { timezone: timeZone, mode: '5-part', fixedTimeRule: 'no-wildcard' }).nextRuns(
    count,
    moment,
  );
}

function problemOf(timetable: Timetable): string | null {
  const { cron } = timetable;
  if (cron.length > MAX_LINE_LENGTH) return `is over the limit of ${MAX_LINE_LENGTH} characters.`;
  // With a colon, croner would read it as one date.
  if (cron.includes(':') || !/^(@\w+|\S+( \S+){4})$/.test(cron)) return `does not have five fields. ${FORM}`;
  try {
    return timesAfter(timetable, new Date(), 1).length > 0 ? null : 'names a day that never comes.';
  } catch (error) {
    return `is not valid: ${messageOf(error).replace(/^CronPattern: |\.$/g, '')}. ${FORM}`;
  }
}

function readZone(zone: string): string {
  // An offset, or an abbreviation such as EST or IST, is accepted by Intl and is seldom what was meant.
  const known = /^(\w+\/|UTC$|GMT$)/i.test(zone) && spellingOf(zone);
  if (known) return known.toLowerCase() === zone.toLowerCase() ? known : zone;
  throw new DomainError(
    'BAD_TIME_ZONE',
    `There is no time zone "${zone.slice(0, 80)}". Use UTC, or an IANA name such as America/New_York.`,
    { field: 'timeZone' },
  );
}

function spellingOf(timeZone: string): string | null {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return null;
  }
}
