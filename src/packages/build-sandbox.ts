import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { DataFolder, DomainError, makePublicFolder, MIB, type Json } from '../platform/index.js';
import { Sandbox, type Launch, type SandboxSpec } from '../sandbox/index.js';
import type { Mirror } from './mirror.js';
import { PackageSettings } from './packages.settings.js';

export interface BuildJob {
  signal?: AbortSignal;
  log: (output: Buffer | string) => void;
}

export const SILENT_JOB: BuildJob = { log: () => undefined };

export type Tool = Omit<SandboxSpec, 'resources'> &
  Pick<Launch, 'entry' | 'args'> & { params?: Json; mirror?: Mirror };

/** The tool ended badly. Its message is the end of what it printed. */
export class ToolFailedError extends DomainError {}

const QUOTED_LENGTH = 1500;

/** Runs an installer or a compiler in a sandbox that holds no secret, and reaches the mirror at most. */
@Injectable()
export class BuildSandbox {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly data: DataFolder,
    private readonly settings: PackageSettings,
  ) {}

  /** Lends a folder that the sandbox's user can write into. Its parent keeps everyone else out. */
  withWorkFolder<T>(use: (work: string) => Promise<T>): Promise<T> {
    return this.data.withScratch(async (scratch) =>
      use(await makePublicFolder(join(scratch, 'work'), 0o777)),
    );
  }

  async run<Output>({ entry, args, params = {}, mirror, ...spec }: Tool, job: BuildJob): Promise<Output> {
    const resources = { memoryMib: this.settings.buildMemoryMib, processes: 256, scratchMib: 512 };
    const prepared = await this.sandbox.prepare({ ...spec, resources });
    let printed = '';
    const outcome = await prepared.start({
      entry,
      args,
      params,
      timeoutMs: this.settings.buildTimeoutSeconds * 1000,
      maxOutputBytes: 256 * MIB,
      signal: job.signal,
      onConnection: mirror?.accept,
      onLog: (chunk) => {
        printed = (printed + chunk.toString()).slice(-QUOTED_LENGTH);
        job.log(chunk);
      },
    });
    if (!outcome.failure) return outcome.output as Output;
    if (mirror?.damage) throw mirror.damage;
    if (outcome.failure.code === 'AGENT_ERROR')
      throw new ToolFailedError('BUILD_FAILED', printed.trim() || outcome.failure.message);
    throw new DomainError('BUILD_FAILED', `The build was stopped. ${outcome.failure.message}`);
  }
}
