import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type * as E2b from 'e2b';
import { messageOf, repeat } from '../../platform/index.js';
import { SandboxUnavailableError, SandboxWithdrawnError } from '../sandbox.js';

const TRIES = 6;
/** Longer than the minute over which E2B counts requests. */
const TRIES_WHILE_LIMITED = 45;
const RENEWALS_PER_LEASE = 4;
const MAX_PAUSE_MS = 2000;
const COMMAND_MS = 5 * 60_000;
const SNAPSHOT_MS = 5 * 60_000;
const LOCK = '/run/pawl.lock';

/** Doubles with each try, and is spread so that many who were refused together do not return together. */
export const pauseBefore = (tries: number): number =>
  Math.min(100 * 2 ** (tries - 1), MAX_PAUSE_MS) * (0.75 + Math.random() / 2);

interface Patience {
  signal?: AbortSignal;
  tries?: number;
}

/** What E2B calls a sandbox: a virtual machine. E2B ends it unless this process keeps renewing its lease. */
export class Machine {
  private readonly life = new AbortController();
  private readonly startedAt = performance.now();
  private renewedAt = this.startedAt;
  private readonly stopRenewing: () => Promise<void>;
  private ending?: Promise<void>;

  constructor(
    private readonly sdk: typeof E2b,
    private readonly sandbox: E2b.Sandbox,
    private readonly leaseMs: number,
  ) {
    this.stopRenewing = repeat(leaseMs / RENEWALS_PER_LEASE, () => this.renew());
  }

  /** Fires with the cause once it has been ended, or is found to have ended. */
  get gone(): AbortSignal {
    return this.life.signal;
  }

  get commands(): E2b.Sandbox['commands'] {
    return this.sandbox.commands;
  }

  async memoryMib(): Promise<number> {
    return (await this.persist(() => this.sandbox.getInfo())).memoryMB;
  }

  /** Runs a script as root, and gives what it printed. After a dropped stream it is run again, once the first has ended. */
  async run(script: string): Promise<string> {
    const command = `set -e -o pipefail; exec 9>${LOCK}; flock 9; ${script}`;
    try {
      const options = { user: 'root', timeoutMs: COMMAND_MS, signal: this.gone };
      return (await this.persist(() => this.commands.run(command, options))).stdout;
    } catch (error) {
      if (!(error instanceof this.sdk.CommandExitError)) throw error;
      throw new SandboxUnavailableError(
        `A command failed in E2B's sandbox. ${error.stderr.trim().slice(-1000)}`,
      );
    }
  }

  /** An error of `read`'s is thrown as it is. */
  async put(path: string, read: () => AsyncIterable<Buffer> | Iterable<Buffer>): Promise<void> {
    const unreadable = new AbortController();
    const signal = AbortSignal.any([this.gone, unreadable.signal]);
    await this.persist(
      async () => {
        const source = Readable.from(read()).on('error', (error) => {
          if (error.name !== 'AbortError') unreadable.abort(error);
        });
        const body = Readable.toWeb(source) as ReadableStream;
        await this.sandbox.files
          .write(path, body, { user: 'root', gzip: true, signal })
          .finally(() => source.destroy());
      },
      { signal },
    );
  }

  /** After a dropped stream it starts again, and passes over what it has given. */
  async *get(path: string): AsyncGenerator<Buffer> {
    const options = { format: 'stream', user: 'root', gzip: true, signal: this.gone } as const;
    for (let given = 0, tried = 1; ; tried++) {
      try {
        let position = 0;
        for await (const chunk of await this.sandbox.files.read(path, options)) {
          const fresh = chunk.subarray(Math.max(0, given - position));
          position += chunk.length;
          given += fresh.length;
          if (fresh.length > 0) yield Buffer.from(fresh);
        }
        return;
      } catch (error) {
        await this.recoverFrom(error, tried, {});
      }
    }
  }

  async list(folder: string): Promise<string[]> {
    const options = { user: 'root', signal: this.gone };
    return (await this.persist(() => this.sandbox.files.list(folder, options))).map(({ name }) => name);
  }

  /** Gives the id by which its copies are started. It is paused meanwhile, so its lease is renewed for the last time. */
  async snapshot(name: string): Promise<string> {
    await this.stopRenewing();
    await this.persist(() => this.sandbox.setTimeout(SNAPSHOT_MS));
    const options = { name, requestTimeoutMs: SNAPSHOT_MS };
    return (await this.persist(() => this.sandbox.createSnapshot(options))).snapshotId;
  }

  /** It does not throw: a machine that cannot be reached ends with its lease. */
  end(cause = new Error("E2B's sandbox has been ended.")): Promise<void> {
    return (this.ending ??= this.kill(cause));
  }

  /** Repeats a request that does no harm when it arrives twice. */
  async persist<T>(request: () => Promise<T>, patience: Patience = {}): Promise<T> {
    for (let tried = 1; ; tried++) {
      try {
        return await request();
      } catch (error) {
        await this.recoverFrom(error, tried, patience);
      }
    }
  }

  /** Returns when it is time for another try, and throws if there is to be none. */
  private async recoverFrom(error: unknown, tried: number, patience: Patience): Promise<void> {
    const { signal = this.gone, tries = TRIES } = patience;
    const { CommandExitError, FileNotFoundError, RateLimitError } = this.sdk;
    signal.throwIfAborted();
    if (error instanceof CommandExitError || error instanceof FileNotFoundError) throw error;
    // A failed request looks the same whether the sandbox is gone or only the connection. The API knows which.
    if (!(error instanceof RateLimitError)) await this.renew();
    signal.throwIfAborted();
    if (tried >= (error instanceof RateLimitError ? TRIES_WHILE_LIMITED : tries))
      throw new SandboxUnavailableError(`E2B's sandbox keeps failing a request (${messageOf(error)}).`);
    await delay(pauseBefore(tried));
  }

  private async renew(): Promise<void> {
    const askedAt = performance.now();
    try {
      const requestTimeoutMs = this.leaseMs / RENEWALS_PER_LEASE;
      await this.sandbox.setTimeout(this.leaseMs, { requestTimeoutMs, signal: this.gone });
      this.renewedAt = askedAt;
    } catch (error) {
      if (askedAt - this.renewedAt > this.leaseMs)
        void this.end(
          new SandboxUnavailableError(
            `The lease of E2B's sandbox could not be renewed in time (${messageOf(error)}).`,
          ),
        );
      else if (error instanceof this.sdk.SandboxNotFoundError)
        void this.end(
          new SandboxWithdrawnError(
            `E2B ended the sandbox after ${Math.round((askedAt - this.startedAt) / 1000)} s. That may be the longest life that the account's plan allows.`,
          ),
        );
    }
  }

  private async kill(cause: Error): Promise<void> {
    this.life.abort(cause);
    await this.stopRenewing();
    for (let tries = 1; tries <= TRIES; tries++) {
      try {
        return void (await this.sandbox.kill({ requestTimeoutMs: this.leaseMs / RENEWALS_PER_LEASE }));
      } catch {
        await delay(pauseBefore(tries));
      }
    }
  }
}
