import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { CliError, Fault } from './cli-error.js';

const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
// Without a terminal `isTTY` is undefined, which picocolors would take as "decide yourself".
export const color = picocolors.createColors(
  !NO_COLOR &&
    (FORCE_COLOR ? FORCE_COLOR !== '0' : !!process.stdout.isTTY && !!process.stderr.isTTY && TERM !== 'dumb'),
);

/** Keeps users' text from driving the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function describeFault({ code, message, file, line }: Fault): string {
  const place = file && line ? `${file}, line ${line}` : file;
  return `${color.red(code)} ${plain(place && !message.includes(place) ? `${place}: ${message}` : message)}`;
}

export function printError({ faults }: CliError, json: boolean): void {
  if (json) console.log(JSON.stringify({ errors: faults }, null, 2));
  else console.error(faults.map(describeFault).join('\n'));
}

export type Cell = string | number | null | undefined;

export function table(head: string[], rows: Cell[][]): string {
  const lines = [head, ...rows].map((row) =>
    row.map((cell) => plain(String(cell ?? '-')).replaceAll('\n', ' ')),
  );
  const widths = head.map((_, column) =>
    lines.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  const [top = '', ...rest] = lines.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return [color.dim(top), ...rest].join('\n');
}

/** One record, a line for each field that has a value. */
export function details(fields: Record<string, Cell>): string {
  const filled = Object.entries(fields).filter(([, value]) => (value ?? '') !== '');
  const width = Math.max(...filled.map(([name]) => name.length));
  return filled.map(([name, value]) => `${color.dim(name.padEnd(width))}  ${plain(`${value}`)}`).join('\n');
}

/** Text as it has to be typed into a shell. */
export const shellWord = (text: string): string =>
  /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

export const timeOf = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z`;

/** Shows a spinner on a terminal while long work goes on. */
export async function during<T>(label: string, work: () => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || NO_COLOR) return work();
  const { default: createSpinner } = await import('yocto-spinner');
  const spinner = createSpinner({ text: plain(label) }).start();
  return work().finally(() => spinner.stop());
}
