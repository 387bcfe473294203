import { Injectable } from '@nestjs/common';
import type { Runtime } from '../../runtimes/index.js';
import { GuestRun } from '../guest-run.js';
import { Interpreters } from '../interpreters.js';
import { MemoryCap } from '../memory/memory-cap.js';
import { Sandbox, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import { WarmPools } from '../warm/warm-pools.js';
import { Bubblewrap } from './bubblewrap.js';

@Injectable()
export class BubblewrapSandbox extends Sandbox {
  constructor(
    private readonly interpreters: Interpreters,
    private readonly bubblewrap: Bubblewrap,
    private readonly pools: WarmPools,
    private readonly memory: MemoryCap,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  async prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    const startCold = () => this.bubblewrap.startCold(spec);
    const guest = await (this.pools.for(spec)?.take(startCold) ?? startCold());
    return new GuestRun(guest, spec, this.memory);
  }
}
