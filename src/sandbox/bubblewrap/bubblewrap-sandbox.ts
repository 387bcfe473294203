import type { Socket } from 'node:net';
import { Injectable } from '@nestjs/common';
import { FolderCache } from '../../platform/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { GuestRun } from '../guest-run.js';
import { Interpreters } from './interpreters.js';
import { MemoryCap } from './memory/memory-cap.js';
import { Sandbox, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import { WarmPools } from './warm/warm-pools.js';
import { Bubblewrap } from './bubblewrap.js';

@Injectable()
export class BubblewrapSandbox extends Sandbox {
  constructor(
    private readonly interpreters: Interpreters,
    private readonly bubblewrap: Bubblewrap,
    private readonly pools: WarmPools,
    private readonly memory: MemoryCap,
    private readonly cache: FolderCache,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  async prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    const kit = await this.bubblewrap.kitOf(spec.runtime);
    const loan = this.cache.lend([kit.folder, spec.code, spec.layer]);
    const startCold = () => this.bubblewrap.startCold(spec);
    const pool = this.pools.for(spec, loan.stamp);
    const guest = await (pool?.take(startCold) ?? startCold()).catch(loan.explain);
    const run = new GuestRun(guest, spec, this.memory);
    return {
      start: async (launch) => {
        // A guest that has lost its files is not the agent that was deployed, and must not act for it.
        const onConnection = (socket: Socket): void => {
          const { isVoid } = loan;
          if (isVoid) guest.kill();
          if (isVoid || !launch.onConnection) socket.destroy();
          else launch.onConnection(socket);
        };
        const outcome = await run.start({ ...launch, onConnection });
        await loan.vouchFor({ failed: outcome.failure !== undefined });
        return outcome;
      },
      discard: () => run.discard(),
    };
  }
}
