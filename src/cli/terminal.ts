import { stripVTControlCharacters } from 'node:util';
import picocolors from 'picocolors';
import type { Fault } from '../platform/index.js';
import type { CliError } from './cli-error.js';

export const color = picocolors.createColors(
  !process.env.NO_COLOR && (process.stdout.isTTY || !!process.env.FORCE_COLOR),
);

/** Keeps users' text from driving the terminal. */
export function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function describeFault({ code, message, file, line }: Fault): string {
  const place = file && !message.includes(file) ? `${file}${line ? `, line ${line}` : ''}: ` : '';
  return `${color.red(code)} ${plain(place + message)}`;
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

export const timeOf = (iso: string): string => `${iso.slice(0, 10)} ${iso.slice(11, 19)}Z`;

/** Shows a spinner on a terminal while long work goes on. */
export async function during<T>(label: string, work: () => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY) return work();
  const { default: createSpinner } = await import('yocto-spinner');
  const spinner = createSpinner({ text: plain(label) }).start();
  return work().finally(() => spinner.stop());
}
