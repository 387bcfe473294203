import { readFile } from 'node:fs/promises';
import { CliError, EXIT } from './cli-error.js';

/** Whether a person is there to answer. */
export const canAsk = (): boolean => process.stdin.isTTY && process.stderr.isTTY;

/** Goes on only if the user agrees. Without a terminal, that takes `option`, which the caller checks first. */
export async function confirm(question: string, option = '--yes'): Promise<void> {
  if (!canAsk()) throw CliError.of('NOT_CONFIRMED', `${question} Pass ${option} to confirm.`, EXIT.usage);
  const { default: ask } = await import('@inquirer/confirm');
  if (!(await ask({ message: question, default: false }, { output: process.stderr }).catch(() => false)))
    throw CliError.of('NOT_CONFIRMED', 'Nothing was changed.');
}

/** Asks without an echo, or reads a pipe. An argument would show in `ps` and in the shell's history. */
export async function readSecret(label: string): Promise<string> {
  if (!process.stdin.isTTY) return (await readText('-')).replace(/\r?\n$/, '');
  const { default: ask } = await import('@inquirer/password');
  let typed = '';
  const overhear = (keys: Buffer): void => void (typed += keys.toString());
  process.stdin.on('data', overhear);
  const line = await ask({ message: label, mask: true }, { output: process.stderr }).catch(() => null);
  process.stdin.off('data', overhear);
  if (line === null) throw CliError.of('NOT_CONFIRMED', 'Nothing was changed.');
  // The prompt ends at the first line end, which would silently cut a pasted certificate short.
  if (!/[\r\n]\S/.test(typed)) return line;
  throw CliError.of(
    'INVALID_INPUT',
    'This has several lines. Give it from a file, with `< file`.',
    EXIT.usage,
  );
}

/** Reads a text file, or stdin for `-`. */
export async function readText(path: string): Promise<string> {
  const { decodeText } = await import('../platform/text.js');
  if (path === '-') return decodeText(Buffer.concat(await process.stdin.toArray()), 'stdin');
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    throw CliError.of('NO_FILE', `Cannot read ${path} (${code}).`, EXIT.usage);
  });
  return decodeText(bytes, path);
}

const refuse = (problem: string): CliError => CliError.of('INVALID_INPUT', problem, EXIT.usage);

export async function readObject(given: string): Promise<object> {
  const value = await readJson(given);
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw refuse('The JSON must be an object.');
}

/** Reads JSON that is given inline, as `@file`, or as `@-` for stdin. */
export async function readJson(given: string): Promise<unknown> {
  const text = given.startsWith('@') ? await readText(given.slice(1)) : given;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw refuse(`This is not JSON: ${(error as Error).message}`);
  }
  const rounded = [...text.matchAll(/"(?:[^"\\]|\\.)*"|-?[\d.]+(?:[eE][-+]?\d+)?/g)].find(
    ([token]) => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)),
  );
  if (rounded) throw refuse(`${rounded[0]} would be rounded. Write it as a string.`);
  return value;
}
