import { Injectable } from '@nestjs/common';
import { FolderCache } from '../../platform/storage/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { Interpreters } from '../machine/interpreters.js';
import { MemoryCap } from '../machine/memory/memory-cap.js';
import { Staging } from '../machine/staging.js';
import { Sandbox, type Launch, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import { Bubblewrap } from './bubblewrap.js';
import { runOf, type LocalGuest } from './local-guest.js';
import { Surveys, type Surveyed } from './warm/surveys.js';
import { isDelivered, WarmPools } from './warm/warm-pools.js';

@Injectable()
export class BubblewrapSandbox extends Sandbox {
  constructor(
    private readonly interpreters: Interpreters,
    private readonly staging: Staging,
    private readonly bubblewrap: Bubblewrap,
    private readonly pools: WarmPools,
    private readonly memory: MemoryCap,
    private readonly surveys: Surveys,
    private readonly cache: FolderCache,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    return this.staging.prepare(spec, {
      kit: (runtime) => this.bubblewrap.kit(runtime),
      take: async (staged, stamp) => {
        const contents = await this.surveys.of(staged);
        const guest = await this.guestFor(contents, stamp);
        const run = runOf(guest, contents, this.memory);
        const start = (launch: Launch) =>
          run.start({
            ...launch,
            onModules: (modules) => {
              void this.pools.learn(contents, modules.loaded);
              launch.onModules?.(modules);
            },
          });
        return { run: { start, discard: () => run.discard() }, kill: () => guest.kill() };
      },
    });
  }

  private async guestFor(contents: Surveyed, stamp: string): Promise<LocalGuest> {
    const startCold = () => this.bubblewrap.startCold(contents);
    if (!isDelivered(contents)) {
      if (contents.rehearses) this.pools.for({ ...contents, resumes: false }, stamp)?.expectRuns();
      return this.pools.for(contents, stamp)?.take(startCold) ?? startCold();
    }
    const kit = await this.bubblewrap.kit(contents.runtime);
    const { stamp: withoutCode } = this.cache.lend([kit.folder, contents.layer]);
    if (!this.pools.for(contents, withoutCode)) return startCold();
    const code = await this.surveys.packOf(contents);
    // The pool may have been replaced meanwhile.
    return this.pools.for(contents, withoutCode)?.take(startCold, code) ?? startCold();
  }
}
