import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { authorize, canSee, Scope, type Caller } from '../../access/index.js';
import {
  batchById,
  Database,
  largeColumn,
  readPage,
  Signals,
  type Page,
  type Statement,
} from '../../platform/database/index.js';
import type { JsonObject } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { approvalsSignal } from '../waits/wait.entity.js';
import type { Approval, ApprovalSummary } from './approval.js';
import type { ApprovalsArgs } from './approval.graphql.js';
import { APPROVALS, READ_BY_ID, READ_PAGE, READ_PENDING, READ_SUMMARY_PAGE } from './approval.store.js';

const SEES_APPROVALS = [Scope.READ, Scope.APPROVE];

@Injectable()
export class ApprovalsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) => this.database.rows(READ_BY_ID, { ids }));

  readonly argumentsOf = largeColumn<JsonObject>(this.database, APPROVALS, 'arguments');
  readonly editedArgumentsOf = largeColumn<JsonObject>(this.database, APPROVALS, 'edited_arguments');

  readonly answerOf = largeColumn<JsonObject>(this.database, APPROVALS, 'answer');

  private readonly loadPending = batchById(async (ids) => {
    const rows = await this.database.rows(READ_PENDING, { ids });
    return ids.map((id) => ({
      id,
      pending: rows.filter((row) => row.runId === id || row.lineage.includes(id)),
    }));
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
    return this.page(caller, filter, READ_PAGE);
  }

  listSummaries(caller: Caller, filter: ApprovalsArgs = {}): Promise<Page<ApprovalSummary>> {
    return this.page(caller, filter, READ_SUMMARY_PAGE);
  }

  private async page<Row extends ApprovalSummary>(
    caller: Caller,
    filter: ApprovalsArgs,
    reading: Statement<Row>,
  ): Promise<Page<Row>> {
    const environment = authorize(caller, SEES_APPROVALS, filter.environment);
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
      this.database.rows(reading, { environment, status: filter.status, after, limit }),
    );
  }

  /** With those of the runs below it. For a run that the caller has already been allowed to see. */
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
