import { Injectable, type OnModuleInit } from '@nestjs/common';
import { recordChange } from '../../access/index.js';
import { Database, Signals, type Sql } from '../../platform/index.js';
import { CHORES, Queue } from '../../platform/queue/index.js';
import { AttemptsService, type Claim } from '../attempts.service.js';
import { EntryType, Journals, type Fence } from '../journal/index.js';
import { appendLog } from '../run-log.entity.js';
import { RunEnded, RunStatus, type RunRow } from '../run.entity.js';
import {
  ApprovalDue,
  ApprovalRequested,
  approvalsSignal,
  ApprovalStatus,
  type Approval,
  type NewApproval,
} from './approval.entity.js';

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
    // The run's row puts decisions in order: with each other, and with a cancel.
    const run = await tx.row<Fence>(
      `select id, attempt, status from pawl.agent_runs
       where id = (select run_id from pawl.approvals where id = $1) and status = 'SUSPENDED' for no key update`,
      [approvalId],
    );
    if (!run) return false;
    const { status, decidedBy, editedArguments, comment } = settlement;
    const approval = await tx.row<Approval>(
      `update pawl.approvals set status = $2, decided_by = $3, edited_arguments = $4, comment = $5, decided_at = now()
       where id = $1 and status = 'PENDING' and ($2 = 'EXPIRED' or coalesce(expires_at > now(), true)) returning *`,
      [approvalId, status, decidedBy, editedArguments && JSON.stringify(editedArguments), comment],
    );
    if (!approval) return false;
    const { call, uses, environment } = approval;
    const journal = await this.journals.writerIn(tx, run);
    await journal.append(
      { type: EntryType.DECISION, detail: { call, uses, approvalId, status, decidedBy, comment } },
      Buffer.from(JSON.stringify(editedArguments ?? approval.arguments)),
    );
    const others = await tx.execute(`select from pawl.approvals where run_id = $1 and status = 'PENDING'`, [
      run.id,
    ]);
    const change = { environment, action: `approval.${status.toLowerCase()}`, subject: `run:${run.id}` };
    await recordChange(tx, { actor: decidedBy ?? 'pawl' }, { ...change, detail: { approvalId, uses } });
    await this.signals.send(tx, approvalsSignal(environment));
    if (others === 0) await this.attempts.resume(tx, run.id);
    return true;
  }

  private async request(tx: Sql, run: Holder, approval: NewApproval): Promise<void> {
    const { id: approvalId, call, uses, description, allowedDecisions, timeoutSeconds } = approval;
    const { expiresAt } = await tx.one<Pick<Approval, 'expiresAt'>>(
      `insert into pawl.approvals (id, run_id, environment, call, uses, arguments, description, allowed_decisions, expires_at)
       values ($1, $2, $3, $4, $5, $6, $7, $8, now() + make_interval(secs => $9)) returning expires_at`,
      [
        approvalId,
        run.id,
        run.environment,
        call,
        uses,
        JSON.stringify(approval.arguments),
        description,
        allowedDecisions,
        timeoutSeconds,
      ],
    );
    await this.queue.publish(tx, ApprovalRequested, { approvalId, runId: run.id });
    if (expiresAt) await this.queue.publish(tx, ApprovalDue, { approvalId }, expiresAt);
  }

  private async withdraw(runId: string): Promise<void> {
    const withdrawn = await this.database.row<Pick<Approval, 'environment'>>(
      `update pawl.approvals set status = 'WITHDRAWN' where run_id = $1 and status = 'PENDING' returning environment`,
      [runId],
    );
    if (withdrawn) await this.signals.send(this.database, approvalsSignal(withdrawn.environment));
  }
}
