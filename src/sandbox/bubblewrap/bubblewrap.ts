import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import which from 'which';
import { DataFolder, FolderCache, sha256, writeTree, type FileTree } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GuestPrograms } from '../guest-programs.js';
import type { Guest } from '../guest.js';
import { Interpreters } from './interpreters.js';
import { GUEST, SandboxUnavailableError, type Preload } from '../sandbox.js';
import { bubblewrapArguments, type Contents, type Kit, type Program } from './arguments.js';
import { BubblewrapProcess } from './bubblewrap-process.js';
import { coldProgram, templateProgram } from './programs.js';

/** The user ids that Linux systems set aside for short-lived services. */
const GUEST_UIDS = { first: 61184, count: 4336 };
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
    private readonly interpreters: Interpreters,
    private readonly programs: GuestPrograms,
    private readonly cache: FolderCache,
    private readonly data: DataFolder,
  ) {}

  async startCold(contents: Contents): Promise<Guest> {
    const program = coldProgram(contents, await this.kitOf(contents.runtime));
    return (await this.start(contents, program)).greet();
  }

  async startTemplate(contents: Contents, preload: Preload): Promise<BubblewrapProcess> {
    const [own, python] = await Promise.all([this.kitOf(contents.runtime), this.kitOf(Runtime.PYTHON)]);
    return this.start(contents, templateProgram(contents, preload, own, python));
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    clearTimeout(this.forkTimer);
    await this.waiting?.stop();
  }

  private async start(contents: Contents, program: Program): Promise<BubblewrapProcess> {
    this.bwrap ??= await which('bwrap', { nothrow: true });
    if (!this.bwrap)
      throw new SandboxUnavailableError(
        'Agents run only in a sandbox. Install it: apt-get install bubblewrap',
      );
    const args = bubblewrapArguments(contents, program, {
      privateFolders: [this.data.root, process.cwd()],
      emptyFolder: await this.folderOf(new Map()),
      cgroupFolder: program.cgroupFiles.size > 0 ? await this.folderOf(program.cgroupFiles) : null,
      uid: process.getuid?.() === 0 ? this.nextUid() : null,
    });
    const filterFolder = await this.folderOf(new Map([['filter', program.seccomp]]));
    const started = this.waiting?.isAlive ? this.waiting : new BubblewrapProcess();
    this.waiting = undefined;
    started.exec(this.bwrap, join(filterFolder, 'filter'), args);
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

  private folderOf(files: FileTree): Promise<string> {
    const digest = sha256([...files].map(([path, content]) => `${path}:${content.toString('hex')}`).join());
    return this.cache.ensure(`sandbox-${digest}`, (folder) => writeTree(folder, files));
  }

  async kitOf(runtime: Runtime): Promise<Kit> {
    const source = join(import.meta.dirname, '..', 'guest', runtime.toLowerCase());
    return {
      interpreter: await this.interpreters.get(runtime),
      folder: await this.programs.compile(runtime, source, GUEST.kit),
      mountedAt: GUEST.kit,
    };
  }

  /** The process limit is counted per user, so sandboxes take turns through the range. */
  private nextUid(): number {
    return GUEST_UIDS.first + (this.turn++ % GUEST_UIDS.count);
  }
}
