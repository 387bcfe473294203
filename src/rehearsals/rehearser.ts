import { Injectable, Logger } from '@nestjs/common';
import pLimit from 'p-limit';
import { AgentsService } from '../agents/index.js';
import type { Purse } from '../gateway/index.js';
import { Database } from '../platform/database/index.js';
import { DomainError, withAbort } from '../platform/index.js';
import { RunStatus, TALLY_LATEST_RUNS } from '../runs/index.js';
import { SnapshotsService } from '../snapshots/index.js';
import { VersionsService, type Version } from '../versions/index.js';
import { ParamsRefused, Player, type Take, type Terms } from './player.js';
import { Verdict, type Details, type Finding, type Side } from './rehearsal.entity.js';
import { FIND_RECORDED_RUN, type RecordedRun } from './rehearsal.store.js';
import { compare, errorOf, outlasts, type Ruling } from './verdict.js';

const AT_ONCE = 3;
const LATEST_RUNS = 10;
/** How often a crash has to come again, each time beside a take of the serving version that passes. */
const CONFIRMATIONS = { steady: 1, flaky: 4 };
const MAX_OUTPUT_LENGTH = 32_000;

export interface Programme {
  version: Version;
  runIds: readonly string[];
  seconds: number;
  purse?: Purse;
  signal: AbortSignal;
  onFinding: (finding: Finding) => unknown;
}

interface Cast {
  candidate: Version;
  serving: Version | null;
  confirmations: number;
}

type Judged = Ruling & { take?: Take };

const inconclusive = (reason: string): Ruling => ({ verdict: Verdict.INCONCLUSIVE, reason });

/** Plays runs, and gives each its verdict. It holds no lock and no connection meanwhile. */
@Injectable()
export class Rehearser {
  private readonly logger = new Logger(Rehearser.name);

  constructor(
    private readonly database: Database,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly snapshots: SnapshotsService,
    private readonly player: Player,
  ) {}

  /** Says whether most of the serving version's latest runs are failing. */
  async rehearse(programme: Programme): Promise<{ isServingFailing: boolean }> {
    const { version, runIds, seconds, purse, signal: outer, onFinding } = programme;
    const servingId = (await this.agents.load(version.agentId))?.activeVersionId ?? null;
    const [serving, { runs, failures }, snapshotDigest] = await Promise.all([
      servingId === null ? null : this.versions.load(servingId),
      this.database.one(TALLY_LATEST_RUNS, { versionId: servingId, limit: LATEST_RUNS }),
      this.snapshots.store.currentDigest(version.environment),
    ]);
    const cast = {
      candidate: version,
      serving,
      confirmations: CONFIRMATIONS[failures > 0 ? 'flaky' : 'steady'],
    };
    await withAbort(outer, async (controller) => {
      const late = new DomainError('TIMEOUT', `The rehearsal ran out of its ${seconds} s.`);
      const deadline = setTimeout(() => controller.abort(late), seconds * 1000);
      const terms = { snapshotDigest, purse, signal: controller.signal };
      const play = async (id: string): Promise<void> => {
        const run = await this.database.row(FIND_RECORDED_RUN, { id });
        if (!run) return;
        const judged = await this.judge(cast, run, terms).catch((error: unknown) =>
          this.excuse(error, outer),
        );
        await onFinding(findingOf(run, judged));
      };
      try {
        await pLimit(AT_ONCE).map(runIds, play);
      } finally {
        clearTimeout(deadline);
        controller.abort(late);
      }
    });
    return { isServingFailing: failures * 2 > runs };
  }

  private async judge(
    cast: Cast,
    run: RecordedRun,
    given: Omit<Terms, 'snapshot' | 'hurries'>,
  ): Promise<Judged> {
    given.signal.throwIfAborted();
    const snapshot =
      given.snapshotDigest === null ? null : await this.snapshots.hydrate(given.snapshotDigest);
    const hurried = await this.tryOut(cast, run, { ...given, snapshot, hurries: true });
    // A sleep may have been what gave a subprocess its time.
    return hurried.verdict === Verdict.INCONCLUSIVE && hurried.take?.wasHurried
      ? this.tryOut(cast, run, { ...given, snapshot, hurries: false })
      : hurried;
  }

  private async tryOut(cast: Cast, run: RecordedRun, terms: Terms): Promise<Judged> {
    const take = await this.player.play(cast.candidate, run, terms);
    return {
      ...(compare(run, take) ?? (await this.blame(cast, run, take, { ...terms, purse: undefined }))),
      take,
    };
  }

  /** A failure is the candidate's fault only if it keeps failing where the serving version keeps passing. */
  private async blame(cast: Cast, run: RecordedRun, take: Take, terms: Terms): Promise<Ruling> {
    const { candidate, serving, confirmations } = cast;
    const unblamed = (why: string): Ruling =>
      run.status === RunStatus.FAILED && run.error?.code === errorOf(take)?.code
        ? { verdict: Verdict.SAME, reason: 'It still fails.' }
        : inconclusive(`It failed, but ${why}.`);
    if (!serving || serving.id === candidate.id)
      return unblamed('no other version is serving to compare it with');
    for (let round = 0; round < confirmations; round++) {
      const control = await this.player.play(serving, run, terms).catch((error: unknown) => {
        if (!(error instanceof ParamsRefused)) throw error;
      });
      if (!control || !outlasts(control, take))
        return unblamed(`v${serving.number} does not pass this run either`);
      if (!errorOf(await this.player.play(candidate, run, terms)))
        return inconclusive('It failed, but not every time.');
    }
    return { verdict: Verdict.CRASHED, reason: `It fails on this run, which v${serving.number} passes.` };
  }

  /** What Pawl could not do says nothing of the candidate. */
  private excuse(error: unknown, outer: AbortSignal): Judged {
    outer.throwIfAborted();
    if (error instanceof ParamsRefused) return { verdict: Verdict.PARAMS_REFUSED, reason: error.message };
    if (error instanceof DomainError) return inconclusive(error.message);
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
