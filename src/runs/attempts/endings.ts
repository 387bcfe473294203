import { Injectable } from '@nestjs/common';
import { Database, Signals, type Sql } from '../../platform/database/index.js';
import { Metrics } from '../../platform/index.js';
import { Queue, withdraw } from '../../platform/queue/index.js';
import { retractEvents } from '../events/run-event.store.js';
import { appendLog } from '../logs/run-log.store.js';
import { restSignal, RUN_LANE, RunEnded, RunStatus, shareOf, signalsOf } from '../run.entity.js';
import { WaitKind } from '../waits/wait.entity.js';
import { isHeldBy, Waits } from '../waits/waits.js';
import * as store from './attempt.store.js';
import type { Claim } from './attempts.service.js';
import type { Ending, FinalEnding } from './ending.js';
import { lockRelative, lockRun, park, showInAncestors, type LockedRun } from './parking.store.js';

const CANCELLED = { status: RunStatus.CANCELLED } as const;

/** Stores how an attempt has ended, and cancels runs. No run ends before its children have. */
@Injectable()
export class Endings {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly metrics: Metrics,
    private readonly waits: Waits,
  ) {}

  /** Writes only while the attempt holds the run, so it does no harm to repeat it. */
  async finish(claim: Claim, ending: Ending, log = ''): Promise<void> {
    if (ending.status !== RunStatus.SUSPENDED && (await this.finishAlone(claim, ending, log))) return;
    await this.change(claim.id, async (tx, run, unqueued) => {
      if (!isHeldBy(run, claim)) return;
      await appendLog(tx, claim, log);
      if (ending.status === RunStatus.SUSPENDED && !run.cancelRequested)
        return this.waits.parkIn(tx, run, ending.calls);
      const final = ending.status === RunStatus.SUSPENDED ? CANCELLED : ending;
      if (final.status !== RunStatus.SUCCEEDED) await this.stopChildren(tx, run, unqueued);
      else if (final.staleFrom) await retractEvents(tx, run.id, final.staleFrom);
      if (await this.conclude(tx, run, final)) await this.tellParent(tx, run);
    });
  }

  /** A run that holds no process ends at once. A running one is ended by its worker, which has its log. */
  cancel({ id }: Pick<Claim, 'id'>): Promise<void> {
    return this.change(id, async (tx, run, unqueued) => {
      if (!run.finishedAt && (await this.stop(tx, run, unqueued))) await this.tellParent(tx, run);
    });
  }

  /** Most runs have no relative and no wait, and end in one statement. */
  private async finishAlone(claim: Claim, ending: FinalEnding, log: string): Promise<boolean> {
    if (claim.parentId !== null || 'staleFrom' in ending) return false;
    const values = { ...this.valuesOf(claim, ending, log), attempt: claim.attempt };
    if ((await this.database.execute(store.END_IF_ALONE, values)) === 0) return false;
    this.signals.wake(restSignal(claim.id));
    this.count(claim, ending);
    return true;
  }

  /** The runs that `work` has ended while they were queued give up their places once that has committed. */
  private async change(
    id: string,
    work: (tx: Sql, run: LockedRun, unqueued: LockedRun[]) => Promise<void>,
  ): Promise<void> {
    const unqueued: LockedRun[] = [];
    await this.database.transaction(async (tx) => {
      const run = await lockRun(tx, id);
      if (run) await work(tx, run, unqueued);
    });
    for (const run of unqueued)
      await withdraw(this.database, { lane: RUN_LANE, ...shareOf(run) }, 'runId', run.id);
  }

  /** Says whether the run has ended by now. It can start no child once the request is written. */
  private async stop(tx: Sql, run: LockedRun, unqueued: LockedRun[]): Promise<boolean> {
    await tx.execute(store.REQUEST_CANCEL, signalsOf(run.id));
    if (run.status === RunStatus.QUEUED) unqueued.push(run);
    await this.stopChildren(tx, run, unqueued);
    return (run.parkedAt !== null || run.status !== RunStatus.RUNNING) && this.conclude(tx, run, CANCELLED);
  }

  private async stopChildren(tx: Sql, { id }: LockedRun, unqueued: LockedRun[]): Promise<void> {
    for (const child of await tx.rows(store.LOCK_OPEN_CHILDREN, { id })) await this.stop(tx, child, unqueued);
  }

  /** Ends the run, or else parks it with this ending until its children have ended. Says whether it has ended. */
  private async conclude(tx: Sql, run: LockedRun, ending: FinalEnding): Promise<boolean> {
    await this.waits.withdraw(tx, run.id);
    if (await tx.execute(store.END_IF_CHILDLESS, this.valuesOf(run, ending, ''))) {
      this.count(run, ending);
      return true;
    }
    await this.waits.openIn(tx, run, {
      kind: WaitKind.CHILDREN,
      call: null,
      uses: 'children',
      arguments: ending,
    });
    await park(tx, run);
    return false;
  }

  private async tellParent(tx: Sql, child: LockedRun): Promise<void> {
    const parent = child.parentId === null ? null : await lockRelative(tx, child.parentId);
    if (!parent || (await this.waits.reportChild(tx, parent, child.id))) return;
    const due = parent.parkedAt && (await tx.row(store.READ_DUE_ENDING, parent));
    if (due && (await this.conclude(tx, parent, due.ending))) await this.tellParent(tx, parent);
    else await showInAncestors(tx, child);
  }

  private count({ local }: Pick<Claim, 'local'>, ending: FinalEnding): void {
    if (local) return;
    this.metrics.runs.inc({ status: ending.status, code: 'error' in ending ? ending.error.code : '' });
  }

  private valuesOf(
    { id, versionId, canary, session, local }: Omit<Claim, 'attempt'>,
    ending: FinalEnding,
    log: string,
  ): object {
    return {
      ...signalsOf(id),
      status: ending.status,
      output: 'output' in ending ? JSON.stringify(ending.output) : null,
      error: 'error' in ending ? JSON.stringify(ending.error) : null,
      log: Buffer.from(log),
      jobs: this.queue.jobsOf(RunEnded, {
        runId: id,
        status: ending.status,
        versionId,
        canary,
        session,
        local,
      }),
    };
  }
}
