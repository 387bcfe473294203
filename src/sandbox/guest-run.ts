import type { Duplex } from 'node:stream';
import { GuestReport } from './guest-report.js';
import { discard, type Guest, type Watch } from './guest.js';
import type { Launch, Outcome, PreparedSandbox, Resources } from './sandbox.js';

/** Sees one guest through its one launch, in the same way for every driver. */
export class GuestRun implements PreparedSandbox {
  private readonly connections = new Set<Duplex>();

  constructor(
    private readonly guest: Guest,
    private readonly resources: Resources,
    private readonly watch: Watch,
  ) {}

  async start(launch: Launch): Promise<Outcome> {
    const { log, channel, listener, ended } = this.guest;
    const {
      entry,
      args = [],
      params,
      model,
      run,
      files,
      maxOutputBytes,
      niceness,
      timeoutMs,
      signal,
      onLog,
      onConnection,
      recorder,
    } = launch;
    const report = new GuestReport(launch, this.resources, this.guest);
    const release = await this.watch
      .capMemory(() => report.runOutOfMemory())
      .catch(async (error: unknown) => {
        await this.discard();
        throw error;
      });
    const tell = (message: unknown): void => void channel.write(`${JSON.stringify(message)}\n`);
    if (signal?.aborted) this.kill();
    else tell({ entry, args, params, model, run, files, maxOutputBytes, niceness, tape: recorder?.open() });
    recorder?.connect({
      tell,
      isResting: () => this.watch.isResting(),
      processorMs: () => this.watch.processorMs?.() ?? null,
    });

    log
      .on('data', (chunk: Buffer) => {
        report.readLog(chunk);
        onLog(chunk);
      })
      .resume();
    channel.on('data', (chunk: Buffer) => report.readChannel(chunk)).resume();
    listener.on('connection', (socket) =>
      onConnection ? onConnection(this.track(socket)) : socket.destroy(),
    );
    const deadline = setTimeout(() => report.timeOut(), timeoutMs);
    signal?.addEventListener('abort', this.kill);
    const exitCode = await ended.finally(() => {
      clearTimeout(deadline);
      signal?.removeEventListener('abort', this.kill);
      this.hangUp();
      return release();
    });
    signal?.throwIfAborted();
    return report.outcome(exitCode);
  }

  discard(): Promise<void> {
    return discard(this.guest);
  }

  private track(socket: Duplex): Duplex {
    this.connections.add(socket);
    return socket.once('close', () => this.connections.delete(socket));
  }

  /** Its connections are closed once it has ended. If they went first, it could still log an error about that. */
  private readonly kill = (): void => this.guest.kill();

  private hangUp(): void {
    this.guest.listener.close();
    for (const socket of this.connections) socket.destroy();
  }
}
