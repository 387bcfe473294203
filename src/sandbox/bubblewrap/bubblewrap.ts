import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import which from 'which';
import { DataFolder, FolderCache, sha256, writeTree, type FileTree } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GuestPrograms } from '../guest-programs.js';
import type { Guest } from '../guest.js';
import { Interpreters } from '../interpreters.js';
import { GUEST, SandboxUnavailableError, type Preload } from '../sandbox.js';
import { bubblewrapArguments, type Contents, type Kit, type Program } from './arguments.js';
import { BubblewrapProcess } from './bubblewrap-process.js';
import { descriptorsWith, FILTER_DESCRIPTOR, INFO_DESCRIPTOR } from './descriptors.js';
import { coldProgram, templateProgram } from './programs.js';

/** The user ids that Linux systems set aside for short-lived services. */
const GUEST_UIDS = { first: 61184, count: 4336 };

/** Starts bubblewrap, around either one cold guest or a template that forks warm ones. */
@Injectable()
export class Bubblewrap {
  private bwrap: string | null = null;
  private turn = randomInt(GUEST_UIDS.count);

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
    const filter = openSync(join(filterFolder, 'filter'), 'r');
    try {
      // Its own session leaves the guest no terminal, and lets one signal reach the whole sandbox.
      const child = spawn(
        this.bwrap,
        ['--info-fd', `${INFO_DESCRIPTOR}`, '--seccomp', `${FILTER_DESCRIPTOR}`, ...args],
        {
          env: program.variables,
          stdio: descriptorsWith(filter),
          detached: true,
        },
      );
      await once(child, 'spawn');
      return new BubblewrapProcess(child);
    } finally {
      closeSync(filter);
    }
  }

  private folderOf(files: FileTree): Promise<string> {
    const digest = sha256([...files].map(([path, content]) => `${path}:${content.toString('hex')}`).join());
    return this.cache.ensure(`sandbox-${digest}`, (folder) => writeTree(folder, files));
  }

  private async kitOf(runtime: Runtime): Promise<Kit> {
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
