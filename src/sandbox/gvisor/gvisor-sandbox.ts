import { Injectable } from '@nestjs/common';
import type { Runtime } from '../../runtimes/index.js';
import { GuestRun } from '../guest-run.js';
import { Interpreters } from '../machine/interpreters.js';
import { MemoryCap } from '../machine/memory/memory-cap.js';
import { Staging } from '../machine/staging.js';
import { Sandbox, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import { Runsc } from './runsc.js';
import { Spares } from './spares.js';

/** Gives each guest a kernel of its own. Its toolchain is bubblewrap's, so the two run each other's images. */
@Injectable()
export class GvisorSandbox extends Sandbox {
  constructor(
    private readonly interpreters: Interpreters,
    private readonly staging: Staging,
    private readonly runsc: Runsc,
    private readonly spares: Spares,
    private readonly memory: MemoryCap,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    return this.staging.prepare(spec, {
      kit: (runtime) => this.runsc.kit(runtime),
      take: async (contents, stamp) => {
        const { resources } = contents;
        const isImage = 'read' in spec.code;
        const { guest, sentry } = await (isImage
          ? this.spares.take(contents, stamp)
          : this.runsc.boot(contents));
        const run = new GuestRun(guest, resources, {
          isResting: () => guest.isResting(),
          capMemory: (onExceeded) => this.memory.hold(sentry, resources.memoryMib, onExceeded),
        });
        return { run, kill: guest.kill };
      },
    });
  }
}
