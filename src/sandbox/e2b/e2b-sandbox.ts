import { Injectable } from '@nestjs/common';
import type { Runtime } from '../../runtimes/index.js';
import { Sandbox, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import { Cells } from './cells.js';
import { planFor } from './plan.js';
import { Template } from './template.js';

/** Gives each guest a machine of its own at E2B, which ends with it. */
@Injectable()
export class E2bSandbox extends Sandbox {
  constructor(
    private readonly template: Template,
    private readonly cells: Cells,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.template.toolchain()).interpreters[runtime].identity;
  }

  async prepare(spec: SandboxSpec): Promise<PreparedSandbox> {
    const toolchain = await this.template.toolchain();
    const cell = await this.cells.open(toolchain, spec);
    const start = await cell.admit(planFor(spec, toolchain)).catch(async (error: unknown) => {
      await cell.end();
      throw error;
    });
    return {
      start: async (launch) => {
        try {
          const outcome = await start(launch);
          if (!outcome.failure) await spec.work?.takeOut(cell.work);
          return outcome;
        } finally {
          await cell.end();
        }
      },
      discard: () => cell.end(),
    };
  }
}
