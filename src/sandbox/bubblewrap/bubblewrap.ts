import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Runtime } from '../../runtimes/index.js';
import { readKit } from '../guest-programs.js';
import type { Preload } from '../sandbox.js';
import { bubblewrapArguments, textFiles, type Command, type Host } from './arguments.js';
import { BubblewrapProcess } from './bubblewrap-process.js';
import { coldCommand, templateCommand } from './commands.js';
import { findBubblewrap } from './diagnosis.js';
import type { Contents } from '../machine/contents.js';
import { GUEST_UIDS } from '../machine/etc.js';
import { SystemViews } from '../machine/system-views.js';
import { addressesOf } from '../channel/addresses.js';
import type { LocalGuest } from './local-guest.js';
import { Toolchain, type Kit } from '../machine/toolchain.js';

const FORK_DELAY_MS = 20;

/** Starts bubblewrap, around either one cold guest or a template that forks warm ones. */
@Injectable()
export class Bubblewrap implements OnApplicationShutdown {
  private bwrap: string | null = null;
  private turn = randomInt(GUEST_UIDS.count);
  private waiting?: BubblewrapProcess;
  private forkTimer?: NodeJS.Timeout;
  private stopped = false;

  constructor(
    private readonly toolchain: Toolchain,
    private readonly views: SystemViews,
  ) {}

  async kit(runtime: Runtime): Promise<Kit> {
    return this.toolchain.kit(runtime, await readKit(runtime, import.meta.dirname));
  }

  async startCold(contents: Contents): Promise<LocalGuest> {
    const command = coldCommand(contents, await this.kit(contents.runtime));
    const started = await this.start(contents, command);
    return started.greet(addressesOf(contents.network).length).catch((error: unknown) => {
      // The operator may mend this by installing another.
      this.bwrap = null;
      throw error;
    });
  }

  async startTemplate(contents: Contents, preload: Preload): Promise<BubblewrapProcess> {
    const [own, python] = await Promise.all([this.kit(contents.runtime), this.kit(Runtime.PYTHON)]);
    return this.start(contents, templateCommand(contents, preload, own, python));
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.forkTimer);
    await this.waiting?.stop();
  }

  private async start(contents: Contents, command: Command): Promise<BubblewrapProcess> {
    const bwrap = (this.bwrap ??= await findBubblewrap());
    const host: Host = {
      ...(await this.views.for(contents, command.kits)),
      cgroupFolder: command.cgroupFiles.size > 0 ? await this.toolchain.folderOf(command.cgroupFiles) : null,
      uid: process.getuid?.() === 0 ? this.nextUid() : null,
    };
    const args = bubblewrapArguments(contents, command, host);
    const filterFolder = await this.toolchain.folderOf(new Map([['filter', command.seccomp]]));
    const started = this.waiting?.isAlive ? this.waiting : new BubblewrapProcess();
    this.waiting = undefined;
    started.exec(bwrap, join(filterFolder, 'filter'), Object.values(textFiles(host)), args);
    void started.ended.then(() => this.forkAheadSoon());
    return started;
  }

  /** The fork holds up the whole server, so it waits until the run that has just ended has been answered. */
  private forkAheadSoon(): void {
    clearTimeout(this.forkTimer);
    if (!this.stopped) this.forkTimer = setTimeout(() => this.forkAhead(), FORK_DELAY_MS);
  }

  private forkAhead(): void {
    try {
      this.waiting ??= new BubblewrapProcess();
    } catch {
      // The machine is out of memory or descriptors. The next start tries again, and reports it.
    }
  }

  /** The process limit is counted per user, so sandboxes take turns through the range. */
  private nextUid(): number {
    return GUEST_UIDS.first + (this.turn++ % GUEST_UIDS.count);
  }
}
