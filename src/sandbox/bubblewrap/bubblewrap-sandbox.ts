import { Injectable } from '@nestjs/common';
import type { Runtime } from '../../runtimes/index.js';
import { Interpreters } from '../machine/interpreters.js';
import { MemoryCap } from '../machine/memory/memory-cap.js';
import { Staging } from '../machine/staging.js';
import { Sandbox, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import { Bubblewrap } from './bubblewrap.js';
import { runOf } from './local-guest.js';
import { WarmPools } from './warm/warm-pools.js';

@Injectable()
export class BubblewrapSandbox extends Sandbox {
  constructor(
    private readonly interpreters: Interpreters,
    private readonly staging: Staging,
    private readonly bubblewrap: Bubblewrap,
    private readonly pools: WarmPools,
    private readonly memory: MemoryCap,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    return this.staging.prepare(spec, {
      kit: (runtime) => this.bubblewrap.kit(runtime),
      take: async (contents, stamp) => {
        const startCold = () => this.bubblewrap.startCold(contents);
        const guest = await (this.pools.for(contents, stamp)?.take(startCold) ?? startCold());
        return { run: runOf(guest, contents, this.memory), kill: () => guest.kill() };
      },
    });
  }
}
