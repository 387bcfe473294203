import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database, type Sql } from '../../platform/database/index.js';
import { DomainError } from '../../platform/index.js';
import { Queue } from '../../platform/queue/index.js';
import type { Side } from '../../versions/index.js';
import { runLane } from '../run-lane.js';
import { RUN_LANE, RunEnded, RunQueued, RunRow, shareOf, type Run } from '../run.entity.js';
import { RunSettings } from '../runs.settings.js';
import { NewRuns, type NewRun } from './new-runs.js';
import { ADMIT_NEXT, COUNT_LINE, LOCK_SESSION, READ_SIDE } from './session.store.js';

const MAX_LINE = 1000;

export interface SessionRef {
  agentId: string;
  session: string;
}

/** Keeps a session's runs in line. Only the first has a job, and its end gives one to the next. */
@Injectable()
export class Sessions implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RunSettings,
    private readonly newRuns: NewRuns,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(RunEnded, {
      task: 'advance-session',
      // The next run needs one of these slots anyway, and so no other kind of work can hold it up.
      lane: runLane(this.settings),
      wants: ({ session }) => typeof session === 'string',
      handle: ({ runId }) => this.advanceAfter(runId),
    });
  }

  /** Null when the agent has no canary, or the session has had no run since that began. */
  sideOf(ref: SessionRef, sql: Sql = this.database): Promise<Side | null> {
    return sql.row(READ_SIDE, ref);
  }

  /** Also null when the run was routed, and another one has taken the session to the other side meanwhile. */
  join(sql: Sql, ref: SessionRef, run: NewRun, wasRouted: boolean): Promise<Run | null> {
    const join = async (tx: Sql): Promise<Run | null> => {
      await tx.execute(LOCK_SESSION, ref);
      const side = wasRouted && (await this.sideOf(ref, tx));
      if (side && side.candidateId !== (run.binding?.canary ? run.binding.versionId : null)) return null;
      const { runs } = await tx.one(COUNT_LINE, ref);
      if (runs >= MAX_LINE)
        throw new DomainError(
          'QUEUE_FULL',
          `This session has ${MAX_LINE} runs that have not ended. Try again when some have.`,
        );
      if (runs > 0) await this.queue.assertRoom(tx, [{ lane: RUN_LANE, ...shareOf({ ...run, ...ref }) }]);
      return this.newRuns.create(tx, { ...run, session: ref.session, waitsForSession: runs > 0 });
    };
    return sql === this.database ? this.database.transaction(join) : join(sql);
  }

  /** It does no harm to repeat it. If the next run is cancelled meanwhile, the end of that comes here too. */
  private advanceAfter(id: string): Promise<void> {
    return this.database.transaction(async (tx) => {
      const ref = await tx
        .repository(RunRow)
        .findOne({ select: { id: true, agentId: true, session: true }, where: { id } });
      if (!ref) return;
      await tx.execute(LOCK_SESSION, ref);
      const next = await tx.row(ADMIT_NEXT, ref);
      if (!next) return;
      const { id: runId, ...owner } = next;
      await this.queue.publish(tx, RunQueued, { runId, ...owner, standing: 'accepted' });
    });
  }
}
