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
