import { Injectable } from '@nestjs/common';
import { authorizeAdmin, type Caller } from '../access/index.js';
import { BuildSandbox, SILENT_JOB } from '../packages/index.js';
import { DomainError, messageOf } from '../platform/index.js';
import { ENTRYPOINT, Runtime } from '../runtimes/index.js';
import { Builder, singleFile } from './builder.js';
import { ImagesService } from './images.service.js';

const TRIAL_AGENT: Record<Runtime, string> = {
  PYTHON: 'import pawl\npawl.output(True)\n',
  NODE: "import { output } from 'pawl/agent';\noutput(true);\n",
};

@Injectable()
export class BuildsService {
  constructor(
    private readonly builder: Builder,
    private readonly images: ImagesService,
    private readonly sandbox: BuildSandbox,
  ) {}

  /** Builds and runs a small agent in each runtime, and throws with the cause if this machine cannot. */
  async trial(caller: Caller): Promise<void> {
    authorizeAdmin(caller);
    for (const runtime of Object.values(Runtime)) {
      try {
        const code = Buffer.from(TRIAL_AGENT[runtime]);
        await this.sandbox.check(runtime, 'installer');
        const files = new Map([[ENTRYPOINT[runtime], code]]);
        await this.builder.build(singleFile(runtime, files, null), SILENT_JOB);
        await this.sandbox.run(await this.images.openSingleFile(runtime, code, null), SILENT_JOB);
      } catch (error) {
        throw new DomainError(
          'TRIAL_BUILD_FAILED',
          `A trial build for ${runtime} failed. ${messageOf(error)}`,
        );
      }
    }
  }
}
