import { Injectable, type OnModuleInit } from '@nestjs/common';
import { recordChange } from '../../access/index.js';
import { Database, Signals, type Sql } from '../../platform/database/index.js';
import { CHORES, Queue } from '../../platform/queue/index.js';
import { AttemptsService, type Claim } from '../attempts/attempts.service.js';
import { EntryType, Journals } from '../journal/index.js';
import { appendLog } from '../logs/run-log.store.js';
import { RunEnded, RunStatus, type RunRow } from '../run.entity.js';
import {
  Approval,
  ApprovalDue,
  ApprovalRequested,
  approvalsSignal,
  ApprovalStatus,
  type NewApproval,
} from './approval.entity.js';
import { LOCK_SUSPENDED_RUN, REQUEST, SETTLE, WITHDRAW } from './approval.store.js';

type Holder = Claim & Pick<RunRow, 'environment'>;
export type Settlement = Pick<Approval, 'status' | 'decidedBy' | 'editedArguments' | 'comment'>;

const EXPIRY: Settlement = {
  status: ApprovalStatus.EXPIRED,
  decidedBy: null,
  editedArguments: null,
  comment: null,
};

/** Puts a run to rest with its approvals, and wakes it once the last of them is settled. */
@Injectable()
export class Suspensions implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly attempts: AttemptsService,
    private readonly journals: Journals,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(ApprovalDue, {
      task: 'expire-approval',
      lane: CHORES,
      handle: async ({ approvalId }) => void (await this.settle(approvalId, EXPIRY)),
    });
    this.queue.subscribe(RunEnded, {
      task: 'withdraw-approvals',
      lane: CHORES,
      wants: ({ status }) => status === RunStatus.CANCELLED,
      handle: ({ runId }) => this.withdraw(runId),
    });
  }

  /** The status, the rest of the log and the approvals commit together. */
  async suspend(run: Holder, approvals: readonly NewApproval[], log: string): Promise<void> {
    const suspended = await this.database.transaction(async (tx) => {
      await appendLog(tx, run, log);
      if (!(await this.attempts.suspend(tx, run))) return false;
      for (const approval of approvals) await this.request(tx, run, approval);
      await this.signals.send(tx, approvalsSignal(run.environment));
      return true;
    });
    // It was cancelled meanwhile. If it was taken over instead, this writes nothing.
    if (!suspended) await this.attempts.finish(run, { status: RunStatus.CANCELLED });
  }

  /** False unless it was still pending. A decision that comes after its time counts for nothing. */
  settle(approvalId: string, settlement: Settlement): Promise<boolean> {
    return this.database.transaction((tx) => this.settleIn(tx, approvalId, settlement));
  }

  private async settleIn(tx: Sql, approvalId: string, settlement: Settlement): Promise<boolean> {
    const run = await tx.row(LOCK_SUSPENDED_RUN, { approvalId });
    if (!run) return false;
    const { status, decidedBy, editedArguments, comment } = settlement;
    const edited = editedArguments && JSON.stringify(editedArguments);
    const approval = await tx.row(SETTLE, { ...settlement, approvalId, editedArguments: edited });
    if (!approval) return false;
    const { call, uses, environment } = approval;
    const journal = await this.journals.writerIn(tx, run);
    await journal.append(
      { type: EntryType.DECISION, detail: { call, uses, approvalId, status, decidedBy, comment } },
      Buffer.from(JSON.stringify(editedArguments ?? approval.arguments)),
    );
    const waitsOn = await tx.repository(Approval).existsBy({ runId: run.id, status: ApprovalStatus.PENDING });
    const change = { environment, action: `approval.${status.toLowerCase()}`, subject: `run:${run.id}` };
    await recordChange(tx, { actor: decidedBy ?? 'pawl' }, { ...change, detail: { approvalId, uses } });
    await this.signals.send(tx, approvalsSignal(environment));
    if (!waitsOn) await this.attempts.resume(tx, run.id);
    return true;
  }

  private async request(tx: Sql, run: Holder, approval: NewApproval): Promise<void> {
    const { id: approvalId, timeoutSeconds } = approval;
    const values = { ...approval, run, timeoutSeconds, arguments: JSON.stringify(approval.arguments) };
    const { expiresAt } = await tx.one(REQUEST, values);
    await this.queue.publish(tx, ApprovalRequested, { approvalId, runId: run.id });
    if (expiresAt) await this.queue.publish(tx, ApprovalDue, { approvalId }, expiresAt);
  }

  private async withdraw(runId: string): Promise<void> {
    const withdrawn = await this.database.row(WITHDRAW, { runId });
    if (withdrawn) await this.signals.send(this.database, approvalsSignal(withdrawn.environment));
  }
}
