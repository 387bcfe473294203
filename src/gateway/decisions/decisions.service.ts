import { Injectable } from '@nestjs/common';
import { Scope, type Caller } from '../../access/index.js';
import { Database } from '../../platform/database/index.js';
import { assertValid, DomainError, findLossyJson, type JsonObject } from '../../platform/index.js';
import {
  approvalClosed,
  ApprovalsService,
  ApprovalStatus,
  Decision,
  readStanding,
  RunsService,
  unmaskCallbacks,
  WaitKind,
  Waits,
  type Approval,
  type Run,
} from '../../runs/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import { argumentsOf } from '../call.js';
import { evaluate } from '../policy/evaluate.js';
import { ApprovalDecideInput } from './decision.graphql.js';
import { SecondKey } from './second-key.js';

const STATUS_AFTER = {
  APPROVE: ApprovalStatus.APPROVED,
  REJECT: ApprovalStatus.REJECTED,
  EDIT: ApprovalStatus.EDITED,
};

@Injectable()
export class DecisionsService {
  constructor(
    private readonly approvals: ApprovalsService,
    private readonly waits: Waits,
    private readonly runs: RunsService,
    private readonly snapshots: SnapshotsService,
    private readonly database: Database,
    private readonly secondKey: SecondKey,
  ) {}

  /** Answers with the run, which is queued again if it was suspended. */
  async decide(caller: Caller, input: ApprovalDecideInput): Promise<Run> {
    const approval = await this.approvals.find(caller, input.id, Scope.APPROVE);
    if (!approval)
      throw new DomainError('APPROVAL_NOT_FOUND', 'There is no approval with this id.', { field: 'id' });
    assertValid(ApprovalDecideInput, input);
    if (approval.status !== ApprovalStatus.PENDING) throw approvalClosed(approval);
    const { id, runId, allowedDecisions } = approval;
    if (!allowedDecisions.includes(input.decision)) {
      const message =
        approval.kind === WaitKind.QUESTION
          ? 'This is a question. Answer it with questionAnswer, or decline it with REJECT.'
          : `The policy allows only ${allowedDecisions.join(' or ')} for this call.`;
      throw new DomainError('DECISION_NOT_ALLOWED', message, { field: 'decision' });
    }
    if (approval.kind === WaitKind.APPROVAL) await this.secondKey.check(caller, runId);
    const status = STATUS_AFTER[input.decision];
    const editedArguments = await this.editOf(approval, input);
    const answerJson = editedArguments && JSON.stringify(editedArguments);
    const settlement = { status, answerJson, decidedBy: caller.actor, comment: input.comment || null };
    const settled = await this.waits.settle(approval, settlement);
    if (!settled) throw approvalClosed((await this.approvals.load(id)) ?? approval);
    return this.runs.get(caller, runId);
  }

  /** Edited arguments pass the evaluator now, so that a slip can be mended, and again when the run resumes. */
  private async editOf(
    { runId, uses, arguments: original }: Approval,
    input: ApprovalDecideInput,
  ): Promise<JsonObject | null> {
    const given = input.arguments ?? null;
    const field = { field: 'arguments' };
    if ((input.decision === Decision.EDIT) !== (given !== null)) {
      throw new DomainError(
        'INVALID_INPUT',
        'EDIT needs arguments, and no other decision takes them.',
        field,
      );
    }
    if (given === null) return null;
    const run = await this.runs.load(runId);
    const snapshot = run?.snapshotDigest ? await this.snapshots.hydrate(run.snapshotDigest) : null;
    const { revoked = [] } = (run && (await readStanding(this.database, run))) ?? {};
    // Grants and effects do not depend on the arguments, and the call has passed them.
    const authority = { snapshot, holder: 'The run', agent: null, grants: [uses], rulebooks: [] };
    const { args: edited, fault = findLossyJson(edited, 'arguments')?.message } = argumentsOf(given);
    const args = JSON.parse(unmaskCallbacks(JSON.stringify(edited), JSON.stringify(original))) as JsonObject;
    const circumstances = {
      revoked,
      spent: { agent: 0, workflow: 0 },
    };
    const verdict = await evaluate(authority, { kind: 'tool', uses, args, fault }, circumstances);
    if (verdict.kind === 'denial') throw new DomainError(verdict.code, verdict.message, field);
    return args;
  }
}
