import { Injectable } from '@nestjs/common';
import { DomainError, MIB, sha256, type Fault, type Json } from '../platform/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Runtime } from '../runtimes/index.js';
import {
  Sandbox,
  type Failure,
  type Launch,
  type Program,
  type SandboxSpec,
  type WorkFolder,
} from '../sandbox/index.js';
import type { Mirror } from './mirror.js';
import { PackageSettings } from './packages.settings.js';

export interface BuildJob {
  signal?: AbortSignal;
  log: (output: Buffer | string) => void;
  /** For what does not stop a deploy, but its author should know. */
  warn?: (warning: Fault) => void;
}

export const SILENT_JOB: BuildJob = { log: () => undefined };

export type Tool = Omit<SandboxSpec, 'resources'> &
  Pick<Launch, 'entry' | 'args'> & { params?: Json; mirror?: Mirror };

/** The tool ended badly. Its message is the end of what it printed. */
export class ToolFailedError extends DomainError {}

const NO_CODE: Program = { digest: sha256(''), files: new Map() };
const QUOTED_LENGTH = 1500;
/** How pip and npm word a full disk, and a broken connection, which can only be one to the mirror. */
const MISHAP =
  /No space left on device|Disk quota exceeded|ENOSPC|EDQUOT|ECONNRESET|ConnectionResetError|RemoteDisconnected|Connection broken:/;
/** By SIGKILL or SIGTERM, and not for a limit of its own. */
const KILLED = /^It exited with code (137|143)\./;

/** Runs an installer or a compiler in a sandbox that holds no secret, and reaches the mirror at most. */
@Injectable()
export class BuildSandbox {
  constructor(
    private readonly sandbox: Sandbox,
    private readonly settings: PackageSettings,
  ) {}

  /** Throws with the cause if no sandbox can be made, with the installer in it if that is asked for. */
  async check(runtime: Runtime, layer: 'installer' | null): Promise<void> {
    const resources = { memoryMib: 256, processes: 64, scratchMib: 16 };
    await (await this.sandbox.prepare({ runtime, code: NO_CODE, layer, resources })).discard();
  }

  /** Runs the tool on these files in its work folder, and gives what `takeOut` makes of what it left there. */
  async produce<T>(
    tool: Tool,
    files: FileTree,
    takeOut: (folder: WorkFolder) => Promise<T>,
    job: BuildJob,
  ): Promise<T> {
    let product!: T;
    const take = async (folder: WorkFolder): Promise<void> => {
      if (!tool.mirror?.damage) product = await takeOut(folder);
    };
    await this.run({ ...tool, work: { files, takeOut: take } }, job);
    return product;
  }

  /** A `DomainError` is the input's fault. After any other error, the same work may succeed. */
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
    // Even after a success: npm goes on without an optional package that it could not fetch.
    if (mirror?.damage) throw mirror.damage;
    if (outcome.failure) throw errorOf(outcome.failure, printed.trim());
    return outcome.output as Output;
  }
}

function errorOf({ code, message }: Failure, printed: string): Error {
  if (code !== 'AGENT_ERROR') return new DomainError('BUILD_FAILED', `The build was stopped. ${message}`);
  if (KILLED.test(message) || MISHAP.test(printed))
    return new Error(`A build's tool was cut short. ${message}\n${printed}`);
  return new ToolFailedError('BUILD_FAILED', printed || message);
}
