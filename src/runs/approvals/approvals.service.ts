import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { authorize, canSee, Scope, type Caller } from '../../access/index.js';
import { batchById, Database, readPage, Signals, type Page } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { approvalsSignal, type Approval } from './approval.entity.js';
import type { ApprovalsArgs } from './approval.graphql.js';

const SEES_APPROVALS = [Scope.READ, Scope.APPROVE];

/** A job marks the approvals of a cancelled run as withdrawn. Readers do not wait for it. */
const STATUS = `case when approval.status = 'PENDING' and run.finished_at is not null then 'WITHDRAWN' else approval.status end`;
const APPROVALS = `select approval.*, ${STATUS} as status
  from pawl.approvals as approval join pawl.agent_runs as run on run.id = approval.run_id`;

@Injectable()
export class ApprovalsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) =>
    this.database.rows<Approval>(`${APPROVALS} where approval.id = any($1)`, [ids]),
  );

  private readonly loadPending = batchById(async (ids) => {
    const rows = await this.database.rows<Approval & { parentId: string | null }>(
      `select approval.*, parent_id from pawl.approvals as approval join pawl.agent_runs as run on run.id = run_id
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
  async list(caller: Caller, filter: ApprovalsArgs = {}): Promise<Page<Approval>> {
    const environment = authorize(caller, SEES_APPROVALS, filter.environment);
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
      this.database.rows<Approval>(
        `${APPROVALS} where approval.environment = $1 and ($2::text is null or approval.status = $2 and ${STATUS} = $2)
           and ($3::uuid is null or approval.id < $3)
         order by approval.id desc limit $4`,
        [environment, filter.status, after, limit],
      ),
    );
  }

  /** With those of its steps' runs. For a run that the caller has already been allowed to see. */
  async pendingOf({ id }: RunSummary): Promise<Approval[]> {
    return (await this.loadPending(id))?.pending ?? [];
  }

  /** Gives the list as it stands, and again at each change. */
  async *follow(caller: Caller, filter: ApprovalsArgs, signal?: AbortSignal): AsyncGenerator<Page<Approval>> {
    const environment = authorize(caller, SEES_APPROVALS, filter.environment);
    for await (const _ of this.signals.changes([approvalsSignal(environment)], signal)) {
      yield await this.list(caller, filter);
    }
  }
}
