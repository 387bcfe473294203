import { Injectable, type OnModuleInit } from '@nestjs/common';
import { AgentsService } from '../../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../../flags/index.js';
import { Database, type Sql } from '../../platform/database/index.js';
import { CHORES, Queue } from '../../platform/queue/index.js';
import { READ_JUDGED_VERSION, RunEnded, RunStatus } from '../../runs/index.js';
import {
  ActivationsService,
  TRIAL_RUNS,
  VersionsService,
  VersionStatus,
  type CanaryEvidence,
  type Version,
} from '../../versions/index.js';
import { RevokedPackages } from '../revoked-packages.js';
import { readBaseline, readOutcomes } from './evidence.js';
import { rule, weigh, type Ruling } from './rule.js';

/** Weighs a canary each time that one of its runs ends, and promotes or withdraws it. */
@Injectable()
export class CanaryJudge implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly activations: ActivationsService,
    private readonly revoked: RevokedPackages,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(RunEnded, {
      task: 'judge-canary',
      lane: CHORES,
      // Any run that fails may have read a candidate's write.
      wants: ({ canary, status, versionId }) => canary || (status === RunStatus.FAILED && versionId !== null),
      handle: async ({ runId }) => {
        const versionId = (await this.database.row(READ_JUDGED_VERSION, { runId }))?.id;
        const version = versionId && (await this.versions.load(versionId));
        if (version && version.status === VersionStatus.CANARY) await this.judge(version);
      },
    });
  }

  async evidenceOn({ id, canary }: Version): Promise<CanaryEvidence> {
    const [outcomes, baseline] = await Promise.all([
      readOutcomes(this.database, id),
      readBaseline(this.database, canary?.baselineId ?? id),
    ]);
    return weigh(outcomes, baseline);
  }

  private async judge(candidate: Version): Promise<void> {
    const evidence = await this.evidenceOn(candidate);
    const ruling = rule(evidence, candidate.canary?.minRuns ?? Infinity);
    if (ruling?.state === 'WITHDRAWN') return this.end(candidate, ruling, evidence);
    // A flip never changes which code runs, so a promotion waits for the flag.
    if (ruling && (await this.flags.isEnabled(VERSIONED_DISPATCH))) {
      const revoked = await this.revoked.describe(candidate);
      return this.end(candidate, revoked ? { state: 'WITHDRAWN', reason: revoked } : ruling, evidence);
    }
    if ((await this.agents.load(candidate.agentId))?.canarySlots !== null)
      await this.activations.recountTrial(candidate, (tx) => trialSlotsOf(tx, candidate));
  }

  private async end(candidate: Version, { state, reason }: Ruling, evidence: CanaryEvidence): Promise<void> {
    await this.activations.endCanary(candidate, { actor: 'pawl', reason }, { state, evidence });
  }
}

/** A success ends the trial. A run that does not count, such as a cancelled one, gives its place back. */
async function trialSlotsOf(tx: Sql, candidate: Version): Promise<number | null> {
  const outcomes = await readOutcomes(tx, candidate.id);
  return outcomes.includes('SUCCEEDED') ? null : Math.max(0, TRIAL_RUNS - outcomes.length);
}
