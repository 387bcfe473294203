import { createInterface } from 'node:readline';
import type { Wire } from '../../channel/multiplexer.js';
import {
  HEARTBEAT_MS,
  readInput,
  WINDOW_BYTES,
  writeOutput,
  type Ending,
  type Input,
  type Output,
} from './lines.js';

const NOTHING = Buffer.alloc(0);

/** The keeper's end of a link. It holds what a command has printed until the worker has taken it. */
export class FarEnd {
  private held: Output[] = [];
  private printed = 0;
  private taken = 0;
  private received = 0;
  private ending?: Ending;

  constructor(
    private readonly worker: Wire,
    private readonly command: Wire,
  ) {
    createInterface({ input: worker.readable }).on('line', (line) => this.take(readInput(line)));
    command.readable.on('data', (bytes: Buffer) => this.pass(bytes));
    command.writable.on('error', () => undefined);
    setInterval(() => this.beat(), HEARTBEAT_MS);
  }

  /** Call it once all of the command's output has been read. */
  end(ending: Ending): void {
    this.ending = ending;
    this.beat();
  }

  private pass(bytes: Buffer): void {
    const output = { offset: this.printed, bytes };
    this.printed += bytes.length;
    this.held.push(output);
    this.send(output);
    if (this.printed - this.taken >= WINDOW_BYTES) this.command.readable.pause();
  }

  private take({ offset, bytes, taken, rewind }: Input): void {
    if (offset === this.received && bytes.length > 0) {
      this.received += bytes.length;
      this.command.writable.write(bytes);
    }
    if (taken > this.taken) {
      this.taken = taken;
      this.held = this.held.filter((output) => output.offset >= taken);
      this.command.readable.resume();
    }
    if (!rewind) return;
    for (const output of this.held) this.send(output);
    this.beat();
  }

  private beat(): void {
    this.send({ offset: this.printed, bytes: NOTHING, ending: this.ending });
  }

  private send(output: Output): void {
    this.worker.writable.write(writeOutput(output));
  }
}
