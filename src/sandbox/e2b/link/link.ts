import { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { CommandConnectOpts, CommandHandle } from 'e2b';
import { MIB, withAbort } from '../../../platform/index.js';
import { pauseBefore, type Machine } from '../machine.js';
import { HEARTBEAT_MS, readOutput, WINDOW_BYTES, writeInput, type Ending, type Output } from './lines.js';

/** After so long with no line, a stream is taken for dead. */
export const SILENCE_MS = 5 * HEARTBEAT_MS;
const REQUEST_MS = 20_000;
const REQUEST_BYTES = MIB;
/** The SDK keeps all that a stream has carried for as long as that is open, so a long one is replaced. */
const STREAM_CHARACTERS = 16 * MIB;
/** About a minute. To give up costs the run its attempt. */
const TRIES = 30;

/** The stdin and stdout of a keeper's command. No byte is lost or repeated, whatever becomes of E2B's streams. */
export class Link extends Duplex {
  /** Resolves once the command and all that it started are gone, and rejects if the machine is lost before. */
  readonly ended: Promise<Ending>;
  ending?: Ending;
  private pid = 0;
  private notePid!: () => void;
  private readonly started = new Promise<void>((resolve) => (this.notePid = resolve));
  private sent = 0;
  private received = 0;
  private acknowledged = 0;

  constructor(
    private readonly machine: Machine,
    private readonly keeper: { command: string; variables: Record<string, string> },
  ) {
    super();
    this.ended = this.follow().finally(() => this.push(null));
    this.ended.catch((error: Error) => machine.end(error));
  }

  override _writev(chunks: { chunk: Buffer }[], done: () => void): void {
    void this.sendAll(Buffer.concat(chunks.map(({ chunk }) => chunk))).then(done);
  }

  override _read(): void {
    if (this.received - this.acknowledged >= WINDOW_BYTES / 4) void this.send();
  }

  /** One request at a time, since two could overtake each other. */
  private async sendAll(bytes: Buffer): Promise<void> {
    for (let at = 0; at < bytes.length; at += REQUEST_BYTES)
      await this.send(bytes.subarray(at, at + REQUEST_BYTES));
  }

  /** It does not throw: a failure ends the machine, and so the link. */
  private async send(bytes: Buffer = Buffer.alloc(0), rewind = false): Promise<void> {
    const { machine } = this;
    const line = writeInput({ offset: this.sent, taken: this.received, rewind, bytes });
    this.sent += bytes.length;
    this.acknowledged = this.received;
    await this.started;
    if (this.ending) return;
    // A signal of its own, since Node keeps each one that is derived from another for as long as that lasts.
    const request = (): Promise<void> =>
      withAbort(machine.gone, ({ signal }) =>
        machine.commands.sendStdin(this.pid, line, { signal, requestTimeoutMs: REQUEST_MS }),
      );
    await machine.persist(request, { tries: TRIES }).catch((error: Error) => machine.end(error));
  }

  private async follow(): Promise<Ending> {
    for (let fruitless = 0; !this.ending;) {
      const before = this.received;
      await this.machine.persist(() => this.listen(), { tries: TRIES });
      fruitless = this.received > before ? 0 : fruitless + 1;
      if (fruitless > 0 && !this.ending) await delay(pauseBefore(fruitless));
    }
    return this.ending;
  }

  /** Opens a stream, and returns once that is over. */
  private listen(): Promise<void> {
    return withAbort(this.machine.gone, async (stream) => {
      const silence = setTimeout(() => stream.abort(), SILENCE_MS);
      let [unfinished, characters] = ['', 0];
      const onStdout = (text: string): void => {
        const lines = (unfinished + text).split('\n');
        unfinished = lines.pop()!;
        for (const line of lines) if (this.accept(readOutput(line))) silence.refresh();
        characters += text.length;
        if (this.ending || characters > STREAM_CHARACTERS) stream.abort();
      };
      try {
        const handle = await this.open({ onStdout, signal: stream.signal, timeoutMs: 0 });
        await handle.wait().catch(() => undefined);
        if (handle.exitCode !== undefined)
          void this.machine.end(
            new Error(`Pawl's keeper ended in E2B's sandbox. ${handle.stderr.slice(-1000)}`),
          );
      } finally {
        clearTimeout(silence);
      }
    });
  }

  private async open(options: CommandConnectOpts): Promise<CommandHandle> {
    const { commands } = this.machine;
    if (this.pid) {
      const handle = await commands.connect(this.pid, options);
      void this.send(undefined, true);
      return handle;
    }
    // If only the answer is lost, that keeper is left waiting for a launch, and ends with the machine.
    const { command, variables: envs } = this.keeper;
    const handle = await commands.run(command, {
      ...options,
      envs,
      user: 'root',
      stdin: true,
      background: true,
    });
    this.pid = handle.pid;
    this.notePid();
    return handle;
  }

  /** False for what is out of place: it has been taken before, or will be sent again. */
  private accept(output: Output | null): boolean {
    if (output?.offset !== this.received || this.ending) return false;
    this.received += output.bytes.length;
    this.ending = output.ending;
    if (output.bytes.length > 0) this.push(output.bytes);
    return true;
  }
}
