import { InvalidArgumentError } from '@commander-js/extra-typings';

export function wholeNumber(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It must be a whole number.');
}

/** Takes `3` and `v3`. */
export const versionNumber = (text: string): number => wholeNumber(text.replace(/^v/i, ''));

export function runtime(text: string): 'PYTHON' | 'NODE' {
  if (/^(python|py|pip)$/i.test(text)) return 'PYTHON';
  if (/^(node|typescript|ts|npm)$/i.test(text)) return 'NODE';
  throw new InvalidArgumentError('It must be python or node.');
}

/** The help's closing lines. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
