import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import which from 'which';
import { DataFolder, FolderCache } from '../../platform/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { GuestPrograms } from '../guest-programs.js';
import { Interpreters } from '../interpreters.js';
import {
  GUEST,
  Sandbox,
  SandboxUnavailableError,
  type PreparedSandbox,
  type SandboxSpec,
} from '../sandbox.js';
import { bubblewrapArguments, guestVariables } from './arguments.js';
import { GuestProcess } from './guest-process.js';

/** The user ids that Linux systems set aside for short-lived services. */
const GUEST_UIDS = { first: 61184, count: 4336 };

@Injectable()
export class BubblewrapSandbox extends Sandbox {
  private bwrap: string | null = null;
  private turn = randomInt(GUEST_UIDS.count);

  constructor(
    private readonly interpreters: Interpreters,
    private readonly programs: GuestPrograms,
    private readonly cache: FolderCache,
    private readonly data: DataFolder,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  async prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    this.bwrap ??= await which('bwrap', { nothrow: true });
    if (!this.bwrap) {
      throw new SandboxUnavailableError(
        'Agents run only in a sandbox. Install it: apt-get install bubblewrap',
      );
    }
    const kitSource = join(import.meta.dirname, '..', 'guest', spec.runtime.toLowerCase());
    const args = bubblewrapArguments(spec, {
      interpreter: await this.interpreters.get(spec.runtime),
      kit: await this.programs.compile(spec.runtime, kitSource, GUEST.kit),
      privateFolders: [this.data.root, process.cwd()],
      emptyFolder: await this.cache.ensure('empty', () => Promise.resolve()),
      uid: process.getuid?.() === 0 ? this.nextUid() : null,
    });
    // Its own session leaves the guest no terminal, and lets one signal reach the whole sandbox.
    const child = spawn(this.bwrap, args, {
      env: guestVariables(spec),
      stdio: ['ignore', 'pipe', 'pipe', 'pipe', 'ipc'],
      detached: true,
    });
    return GuestProcess.greet(child, spec.resources);
  }

  /** The process limit is counted per user, so sandboxes take turns through the range. */
  private nextUid(): number {
    return GUEST_UIDS.first + (this.turn++ % GUEST_UIDS.count);
  }
}
