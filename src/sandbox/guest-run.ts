import type { Socket } from 'node:net';
import { GuestReport } from './guest-report.js';
import { discard, type Guest } from './guest.js';
import type { MemoryCap } from './bubblewrap/memory/memory-cap.js';
import { isResting } from './bubblewrap/resting.js';
import type { Launch, Outcome, PreparedSandbox, SandboxSpec } from './sandbox.js';

/** Sees one guest through its one launch. */
export class GuestRun implements PreparedSandbox {
  private readonly connections = new Set<Socket>();

  constructor(
    private readonly guest: Guest,
    private readonly spec: SandboxSpec,
    private readonly memory: MemoryCap,
  ) {}

  async start(launch: Launch): Promise<Outcome> {
    const { log, channel, listener, ended, proc } = this.guest;
    const { resources, runtime, work } = this.spec;
    const {
      entry,
      args = [],
      params,
      model,
      maxOutputBytes,
      timeoutMs,
      signal,
      onLog,
      onConnection,
      recorder,
    } = launch;
    // A folder that the guest could write to is safe to read only when the guest is gone.
    const dismiss = work ? this.kill : () => this.guest.dismiss();
    const report = new GuestReport(launch, resources, { kill: this.kill, dismiss });
    const release = await this.memory
      .hold(proc, resources.memoryMib, () => report.runOutOfMemory())
      .catch(async (error: unknown) => {
        await this.discard();
        throw error;
      });
    const tell = (message: unknown): void => void channel.write(`${JSON.stringify(message)}\n`);
    if (signal?.aborted) this.kill();
    else tell({ entry, args, params, model, maxOutputBytes, tape: recorder?.open() });
    recorder?.connect({ tell, isResting: () => isResting(proc, runtime) });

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

  private track(socket: Socket): Socket {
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
