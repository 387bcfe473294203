import { graphql, type ResultOf } from '../graphql.js';
import { color, plain } from '../terminal.js';

export const EVENT = graphql(`fragment Event on RunEvent { position value replacesFrom }`);
export type RunEvent = ResultOf<typeof EVENT>;

/** Adds an event to those that stand, less the ones that it replaces. */
export function keep(standing: RunEvent[], event: RunEvent): RunEvent[] {
  while ((standing.at(-1)?.position ?? 0) >= (event.replacesFrom ?? Infinity)) standing.pop();
  standing.push(event);
  return standing;
}

/** Writes a run's log, its stream and notes about it to one place, and keeps each off the others' lines. */
export class Transcript {
  /** Whose line is unfinished. */
  private open?: 'log' | 'stream';
  /** The strings since the last value of another type. */
  private passage: RunEvent[] = [];

  constructor(private readonly write: (text: string) => void) {}

  log(text: string): void {
    this.add('log', text);
  }

  /** Strings run together, as a model's words do. Any other value is a line of JSON. */
  event(event: RunEvent): void {
    const { value, replacesFrom } = event;
    const before = keep(this.passage, event);
    if (replacesFrom) {
      // What is printed cannot be taken back, so the text that still stands is said again.
      this.note(
        `A model's answer was lost, so the values from number ${replacesFrom} on are void. It now reads:`,
      );
      for (const each of before.slice(0, -1)) this.add('stream', each.value as string);
    }
    if (typeof value === 'string') return this.add('stream', value);
    this.passage = [];
    this.endLine();
    this.add('stream', `${JSON.stringify(value)}\n`);
  }

  note(text: string): void {
    this.endLine();
    this.write(`${color.yellow(plain(text))}\n`);
  }

  endLine(): void {
    if (this.open) this.write('\n');
    this.open = undefined;
  }

  private add(source: 'log' | 'stream', given: string): void {
    const text = plain(given);
    if (!text) return;
    if (this.open !== source) this.endLine();
    this.write(text);
    this.open = text.endsWith('\n') ? undefined : source;
  }
}
