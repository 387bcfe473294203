import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { authorize, canSee, Scope, type Caller } from '../../access/index.js';
import {
  batchById,
  Database,
  largeColumn,
  readPage,
  Signals,
  type JsonObject,
  type Page,
} from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { approvalsSignal, type Approval } from './approval.entity.js';
import type { ApprovalsArgs } from './approval.graphql.js';

const SEES_APPROVALS = [Scope.READ, Scope.APPROVE];

/** A job marks the approvals of a cancelled run as withdrawn. Readers do not wait for it. */
const STATUS = `case when approval.status = 'PENDING' and run.finished_at is not null then 'WITHDRAWN' else approval.status end`;
const APPROVALS = 'pawl.approvals as approval join pawl.agent_runs as run on run.id = approval.run_id';
const SUMMARY = `approval.id, run_id, approval.environment, call, uses, description, allowed_decisions, ${STATUS} as status,
  approval.created_at, expires_at, decided_by, decided_at, comment`;
const WHOLE = `${SUMMARY}, arguments, edited_arguments`;

/** An approval without its arguments, which can be as large as a call. */
export type ApprovalSummary = Omit<Approval, 'arguments' | 'editedArguments'>;

@Injectable()
export class ApprovalsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) =>
    this.database.rows<Approval>(`select ${WHOLE} from ${APPROVALS} where approval.id = any($1)`, [ids]),
  );

  readonly argumentsOf = largeColumn<JsonObject>(this.database, 'pawl.approvals', 'arguments');
  readonly editedArgumentsOf = largeColumn<JsonObject>(this.database, 'pawl.approvals', 'edited_arguments');

  private readonly loadPending = batchById(async (ids) => {
    const rows = await this.database.rows<ApprovalSummary & { parentId: string | null }>(
      `select ${SUMMARY}, parent_id from ${APPROVALS}
       where (run.id = any($1) or parent_id = any($1)) and ${STATUS} = 'PENDING' order by approval.id`,
      [ids],
    );
    return ids.map((id) => ({ id, pending: rows.filter((row) => row.runId === id || row.parentId === id) }));
  });

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
  ) {}

  async find(caller: Caller, id: string, scope: Scope | Scope[] = SEES_APPROVALS): Promise<Approval | null> {
    authorize(caller, scope);
    const approval = isUuid(id) ? await this.load(id.toLowerCase()) : null;
    return approval && canSee(caller, approval.environment) ? approval : null;
  }

  /** Newest first. */
  list(caller: Caller, filter: ApprovalsArgs = {}): Promise<Page<Approval>> {
    return this.page(caller, filter, WHOLE);
  }

  listSummaries(caller: Caller, filter: ApprovalsArgs = {}): Promise<Page<ApprovalSummary>> {
    return this.page(caller, filter, SUMMARY);
  }

  private async page<Row extends ApprovalSummary>(
    caller: Caller,
    filter: ApprovalsArgs,
    columns: string,
  ): Promise<Page<Row>> {
    const environment = authorize(caller, SEES_APPROVALS, filter.environment);
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
      this.database.rows<Row>(
        `select ${columns} from ${APPROVALS}
         where approval.environment = $1 and ($2::text is null or approval.status = $2 and ${STATUS} = $2)
           and ($3::uuid is null or approval.id < $3)
         order by approval.id desc limit $4`,
        [environment, filter.status, after, limit],
      ),
    );
  }

  /** With those of its steps' runs. For a run that the caller has already been allowed to see. */
  async pendingOf({ id }: RunSummary): Promise<ApprovalSummary[]> {
    return (await this.loadPending(id))?.pending ?? [];
  }

  /** Gives the list as it stands, and again at each change. */
  async *follow(
    caller: Caller,
    filter: ApprovalsArgs,
    signal?: AbortSignal,
  ): AsyncGenerator<Page<ApprovalSummary>> {
    const environment = authorize(caller, SEES_APPROVALS, filter.environment);
    for await (const _ of this.signals.changes([approvalsSignal(environment)], signal)) {
      yield await this.listSummaries(caller, filter);
    }
  }
}
