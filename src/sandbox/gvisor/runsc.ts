import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { DataFolder } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { ChannelGuest, StillbornError } from '../channel/channel-guest.js';
import { readRelay, readRelayedKit } from '../channel/programs.js';
import type { Contents } from '../machine/contents.js';
import { descriptors } from '../machine/descriptors.js';
import { Interpreters } from '../machine/interpreters.js';
import { SystemViews } from '../machine/system-views.js';
import { Toolchain, type Kit } from '../machine/toolchain.js';
import { writeBundle, type Parts } from './bundle.js';
import { diagnose, findRunsc, ISOLATION_FLAGS } from './diagnosis.js';
import { Sentry } from './sentry.js';

const RELAY_AT = '/pawl-relay';
const QUOTED_LENGTH = 2000;
const MAX_BOOT_MS = 60_000;
/** Nothing outside a sandbox changes its folders while it runs, so its kernel may cache them. */
const FLAGS = [...ISOLATION_FLAGS, '--oci-seccomp', '--file-access-mounts=exclusive'];

/** A sandbox whose launcher is waiting for a launch. */
export interface Booted {
  guest: ChannelGuest;
  sentry: Sentry;
}

/** Starts runsc around a relay, whose stdin and stdout are the channel. */
@Injectable()
export class Runsc implements OnApplicationShutdown {
  private readonly stopping = new AbortController();
  private readonly lives = new Set<Promise<unknown>>();

  constructor(
    private readonly interpreters: Interpreters,
    private readonly toolchain: Toolchain,
    private readonly views: SystemViews,
    private readonly data: DataFolder,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  async kit(runtime: Runtime): Promise<Kit> {
    return this.toolchain.kit(runtime, await readRelayedKit(runtime));
  }

  async boot(contents: Contents): Promise<Booted> {
    const runsc = await findRunsc();
    const [kit, relay] = await Promise.all([this.kit(contents.runtime), this.relay()]);
    const parts = { contents, kit, relay, view: await this.views.for(contents, [kit, relay]) };
    // The shutdown waits only for the sandboxes that had begun by then.
    this.stopping.signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const life = this.data
        .withScratch((folder) => this.host(runsc, folder, parts, resolve))
        .catch(reject)
        .finally(() => this.lives.delete(life));
      this.lives.add(life);
    });
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.lives);
  }

  private async relay(): Promise<Kit> {
    return {
      interpreter: await this.interpreters.get(Runtime.NODE),
      folder: await this.toolchain.compile(Runtime.NODE, await readRelay(), RELAY_AT),
      mountedAt: RELAY_AT,
    };
  }

  /** Settles when the sandbox is gone. All that runsc keeps of it is in the folder. */
  private async host(
    runsc: string,
    folder: string,
    parts: Parts,
    onReady: (booted: Booted) => void,
  ): Promise<void> {
    await writeBundle(folder, parts);
    const pidFile = join(folder, 'pid');
    const run = ['run', `--bundle=${folder}`, `--pid-file=${pidFile}`, `pawl-${randomUUID()}`];
    // A sandbox dies with its runsc, and that with this process.
    const child = spawn('setpriv', ['--pdeathsig=KILL', runsc, `--root=${folder}/state`, ...FLAGS, ...run], {
      cwd: '/',
      env: {},
      stdio: descriptors(['pipe', 'pipe', 'pipe']),
      detached: true,
      signal: this.stopping.signal,
      killSignal: 'SIGKILL',
    }) as ChildProcessWithoutNullStreams;
    let said = '';
    const note = (text: string): void => void (said = (said + text).slice(-QUOTED_LENGTH));
    child
      .on('error', ({ message }) => note(message))
      .stderr.setEncoding('utf8')
      .on('data', note);
    const gone = new Promise<void>((resolve) => child.once('close', () => resolve()));
    const kill = (): Promise<void> => {
      child.kill('SIGKILL');
      child.stdout.resume();
      return gone;
    };
    // A folder that the guest could write to is safe to read only when the guest is gone.
    const tearDown = parts.contents.work ? kill : (): void => void kill();
    const deadline = setTimeout(() => void kill(), MAX_BOOT_MS);
    try {
      const guest = await ChannelGuest.open({ readable: child.stdout, writable: child.stdin }, tearDown);
      onReady({ guest, sentry: await Sentry.at(Number(await readFile(pidFile, 'latin1'))) });
    } catch (error) {
      await kill();
      throw error instanceof StillbornError ? diagnose(error.message || said || 'It said nothing.') : error;
    } finally {
      clearTimeout(deadline);
    }
    await gone;
  }
}
