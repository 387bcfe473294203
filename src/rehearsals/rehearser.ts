import { Injectable, Logger } from '@nestjs/common';
import pLimit from 'p-limit';
import { AgentsService } from '../agents/index.js';
import type { Purse } from '../gateway/index.js';
import { Database } from '../platform/database/index.js';
import { DomainError, withAbort } from '../platform/index.js';
import { HandBack } from '../platform/queue/index.js';
import { RunStatus } from '../runs/index.js';
import { SnapshotsService } from '../snapshots/index.js';
import { VersionsService, type Version } from '../versions/index.js';
import { ParamsRefused, Player } from './player.js';
import { Verdict, type Details, type Finding, type Side } from './rehearsal.entity.js';
import { FIND_RECORDED_RUN, type RecordedRun } from './rehearsal.store.js';
import { RehearsalSettings } from './rehearsals.settings.js';
import { Trial, type Judged } from './trial.js';
import { errorOf, inconclusive } from './verdict.js';

const AT_ONCE = 3;
const MAX_OUTPUT_LENGTH = 32_000;

export interface Programme {
  version: Version;
  runIds: readonly string[];
  seconds: number;
  purse?: Purse;
  signal: AbortSignal;
  onFinding: (finding: Finding) => unknown;
}

/** Plays runs, and gives each its verdict. It holds no lock and no connection meanwhile. */
@Injectable()
export class Rehearser {
  private readonly logger = new Logger(Rehearser.name);

  constructor(
    private readonly database: Database,
    private readonly settings: RehearsalSettings,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly snapshots: SnapshotsService,
    private readonly player: Player,
  ) {}

  async rehearse({ version, runIds, seconds, purse, signal: outer, onFinding }: Programme): Promise<void> {
    const servingId = (await this.agents.load(version.agentId))?.activeVersionId;
    const [serving, snapshotDigest] = await Promise.all([
      servingId && servingId !== version.id ? this.versions.load(servingId) : null,
      this.snapshots.store.currentDigest(version.environment),
    ]);
    const trial = new Trial(this.player, version, serving, this.settings.stageSeconds * 1000);
    await withAbort(outer, async (controller) => {
      const { signal } = controller;
      const late = new DomainError('TIMEOUT', `The rehearsal ran out of its ${seconds} s.`);
      const deadline = setTimeout(() => controller.abort(late), seconds * 1000);
      const judge = async (run: RecordedRun): Promise<Judged> => {
        signal.throwIfAborted();
        const snapshot = snapshotDigest === null ? null : await this.snapshots.hydrate(snapshotDigest);
        return trial.judge(run, { snapshot, snapshotDigest, purse, signal });
      };
      const play = async (id: string): Promise<void> => {
        const run = await this.database.row(FIND_RECORDED_RUN, { id });
        if (!run) return;
        const judged = await judge(run).catch((error: unknown) => {
          if (error instanceof HandBack) controller.abort(error);
          return this.excuse(error, outer);
        });
        // A worker that is stopping, or can get no sandbox just now, leaves the run to the next try.
        outer.throwIfAborted();
        if (signal.reason instanceof HandBack) throw signal.reason;
        await onFinding(findingOf(run, judged));
      };
      try {
        await pLimit(AT_ONCE).map(runIds, play);
      } finally {
        clearTimeout(deadline);
        controller.abort(late);
      }
    });
  }

  /** What Pawl could not do says nothing of the candidate. */
  private excuse(error: unknown, outer: AbortSignal): Judged {
    outer.throwIfAborted();
    if (error instanceof ParamsRefused) return { verdict: Verdict.PARAMS_REFUSED, reason: error.message };
    if (error instanceof DomainError || error instanceof HandBack) return inconclusive(error.message);
    this.logger.warn(error);
    return inconclusive("Pawl could not play this run. The server's log has the cause.");
  }
}

function findingOf(run: RecordedRun, { verdict, reason, mended = false, take }: Judged): Finding {
  const show = (output: unknown): string =>
    JSON.stringify(output ?? null, null, 2).slice(0, MAX_OUTPUT_LENGTH);
  // After a stop or a failure, the side effects that were still to come were not left out.
  const isWhole = take?.ending?.status === RunStatus.SUCCEEDED;
  const recorded: Side = {
    output: run.status === RunStatus.SUCCEEDED ? show(run.output) : null,
    error: run.error,
    calls: isWhole ? take.leftOut : take?.nearest ? [take.nearest] : [],
    costUsd: run.costUsd,
    durationMs: Number(run.usedMs) || Math.max(0, Number(run.finishedAt) - Number(run.startedAt)),
  };
  const rehearsed: Side | undefined = take && {
    output: take.ending?.status === RunStatus.SUCCEEDED ? show(take.ending.output) : null,
    error: errorOf(take),
    calls: take.stop ? [{ uses: take.stop.uses, arguments: take.stop.arguments }] : [],
    costUsd: take.costUsd,
    durationMs: take.durationMs,
  };
  const { denials = [], log = '' } = take ?? {};
  const details: Details = { reason, recorded, rehearsed: rehearsed ?? null, denials, log };
  return { runId: run.id, verdict, pinned: run.pinned, mended, details };
}
