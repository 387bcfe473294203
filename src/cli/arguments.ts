import { InvalidArgumentError } from '@commander-js/extra-typings';

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

export function port(text: string): number {
  if (wholeNumber(text) < 2 ** 16) return Number(text);
  throw new InvalidArgumentError('It must be 65535 or less.');
}

/** Takes `3` and `v3`. */
export const versionNumber = (text: string): number => wholeNumber(text.replace(/^v/i, ''));

export function runtime(text: string): 'PYTHON' | 'NODE' {
  if (/^(python|py|pip)$/i.test(text)) return 'PYTHON';
  if (/^(node|typescript|ts|npm)$/i.test(text)) return 'NODE';
  throw new InvalidArgumentError('It must be python or typescript.');
}

/** Takes one of an enum's values, in either case. */
export const oneOf =
  <Value extends string>(...values: Value[]) =>
  (text: string): Value => {
    const value = values.find((each) => each === text.trim().toUpperCase());
    if (value) return value;
    throw new InvalidArgumentError(`Choose from: ${values.join(', ').toLowerCase()}.`);
  };

const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000 };
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d.*))?$/;

/** Takes an age, or a date with or without a time. One that names no zone is in this machine's. */
export function moment(text: string): string {
  const [, count, unit = ''] = /^(\d{1,4})([mhd])$/.exec(text) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (UNIT_MS[unit] ?? 0)).toISOString();
  const [, day = '', time = '00:00'] = ISO_TIME.exec(text) ?? [];
  const date = new Date(`${day}T${time}`);
  // A day past its month's end would roll over into the next.
  if (date.toJSON() && new Date(day).toJSON()?.startsWith(day)) return date.toISOString();
  throw new InvalidArgumentError(
    'Write it like 30m, 12h or 7d, or as a real date, like 2026-03-14 or 2026-03-14T22:00.',
  );
}

export function addPair(pair: string, earlier: Record<string, string>): Record<string, string> {
  const at = pair.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [pair.slice(0, at)]: pair.slice(at + 1) };
}

export const LIMIT = ['-n, --limit <count>', 'how many', wholeNumber, 20] as const;

/** For examples. */
export const RUN_ID = '019b7e2a-6c1d-7e55-8a0b-3f6d1c9e4b27';

/** The help's closing lines. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
