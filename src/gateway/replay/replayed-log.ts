import { keyOf, withoutTimes } from './call-key.js';

const NEWLINE = 0x0a;
const MAX_LINE_BYTES = 1024 * 1024;

const keyOfLine = (line: string): string => keyOf(withoutTimes(line.replace(/\n$/, '')));

/**
 * Keeps a resumed run's log from saying things twice. While the run is replaying, a line is dropped if an
 * earlier attempt has logged it, clock times aside. Each earlier line excuses one repeat.
 */
export class ReplayedLog {
  private readonly unrepeated = new Map<string, number>();
  private unfinished: Buffer[] = [];
  private unfinishedBytes = 0;

  constructor(
    earlier: string,
    private readonly store: (output: Buffer) => void,
  ) {
    for (const line of earlier.match(/[^\n]*\n|[^\n]+/g) ?? []) {
      const key = keyOfLine(line);
      this.unrepeated.set(key, (this.unrepeated.get(key) ?? 0) + 1);
    }
  }

  readonly write = (output: Buffer | string): void => {
    let rest = typeof output === 'string' ? Buffer.from(output) : output;
    while (rest.length > 0 && this.unrepeated.size > 0) {
      const end = rest.indexOf(NEWLINE) + 1;
      const part = end > 0 ? rest.subarray(0, end) : rest;
      this.unfinished.push(part);
      this.unfinishedBytes += part.length;
      rest = rest.subarray(part.length);
      if (end > 0 || this.unfinishedBytes > MAX_LINE_BYTES) this.endLine();
    }
    if (rest.length > 0) this.store(rest);
  };

  /** From here on everything is news. */
  endReplay(): void {
    this.endLine();
    this.unrepeated.clear();
  }

  private endLine(): void {
    if (this.unfinishedBytes === 0) return;
    const line = Buffer.concat(this.unfinished.splice(0));
    this.unfinishedBytes = 0;
    const key = keyOfLine(line.toString());
    const count = this.unrepeated.get(key) ?? 0;
    if (count === 0) this.store(line);
    else if (count === 1) this.unrepeated.delete(key);
    else this.unrepeated.set(key, count - 1);
  }
}
