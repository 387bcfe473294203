import { Injectable } from '@nestjs/common';
import { AgentsService } from '../agents/index.js';
import { ImagesService, type Image } from '../builds/index.js';
import { DomainError, MIB, unlessAborted } from '../platform/index.js';
import { failed, RunSettings, RunStatus, type Ending, type ClaimedRun } from '../runs/index.js';
import { Sandbox } from '../sandbox/index.js';
import { checkAgentOutput, SnapshotsService } from '../snapshots/index.js';
import { VersionsService } from '../versions/index.js';
import type { Attempt } from './attempt.js';

/** On the single-file path nothing was built at save, so these first show when it runs. */
const FAULTS_OF_THE_CODE = ['SYNTAX_ERROR', 'IMPORT_NOT_FOUND'];
const FAULTS_OF_THE_SNAPSHOT = ['SNAPSHOT_UNREADABLE', 'UNSUPPORTED_FORMAT'];

/** Runs a hosted agent's code in a fresh sandbox. */
@Injectable()
export class CodeAgentRunner {
  constructor(
    private readonly settings: RunSettings,
    private readonly sandbox: Sandbox,
    private readonly images: ImagesService,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly snapshots: SnapshotsService,
  ) {}

  async run(attempt: Attempt): Promise<Ending> {
    try {
      return await this.start(await unlessAborted(attempt.signal, this.imageOf(attempt.run)), attempt);
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      if (FAULTS_OF_THE_SNAPSHOT.includes(error.code)) return failed('SNAPSHOT_UNREADABLE', error.message);
      return failed(
        FAULTS_OF_THE_CODE.includes(error.code) ? 'AGENT_ERROR' : 'PLATFORM_ERROR',
        error.message,
      );
    }
  }

  /** From the run's own binding. The agent's pointer is never read again. */
  private async imageOf({ id, versionId, agentId, code }: ClaimedRun): Promise<Image> {
    const version = versionId && (await this.versions.load(versionId));
    if (version) return this.images.open(version);
    const agent = agentId && (await this.agents.load(agentId));
    if (!agent || code === null) throw new DomainError('CODE_LOST', `Run ${id} is bound to no code.`);
    return this.images.openSingleFile(agent.runtime, Buffer.from(code));
  }

  private async start({ entry, ...image }: Image, { run, signal, log }: Attempt): Promise<Ending> {
    const pinned = run.snapshotDigest === null ? null : await this.snapshots.hydrate(run.snapshotDigest);
    const sandbox = await this.sandbox.prepare({ ...image, resources: this.settings });
    const outcome = await sandbox.start({
      entry,
      params: run.params,
      timeoutMs: this.settings.timeoutSeconds * 1000,
      maxOutputBytes: this.settings.maxOutputMib * MIB,
      signal,
      onLog: log,
    });
    if (outcome.failure) return failed(outcome.failure.code, outcome.failure.message);
    const agent = pinned && run.agentId && (await this.agents.load(run.agentId));
    const faults = agent ? checkAgentOutput(pinned, agent.name, outcome.output) : [];
    if (faults.length > 0) return failed('OUTPUT_INVALID', faults.map(({ message }) => message).join(' '));
    return { status: RunStatus.SUCCEEDED, output: outcome.output };
  }
}
