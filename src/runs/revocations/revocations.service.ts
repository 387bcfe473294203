import { Injectable } from '@nestjs/common';
import { validate as isUuid, v7 as uuid } from 'uuid';
import {
  assertEnvironmentExists,
  authorize,
  recordChange,
  Scope,
  type Caller,
  type EnvironmentPageArgs,
} from '../../access/index.js';
import { assertValid, Database, DomainError, readPage, type Page } from '../../platform/index.js';
import { parseGrant } from '../../projects/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import type { Revocation } from './revocation.entity.js';
import { ToolRestoreInput, ToolRevokeInput } from './revocation.graphql.js';
import { hintFor, matchesSomething, TARGET } from './targets.js';

const COLUMNS = 'id, environment, target, reason, created_by, created_at';
const MALFORMED =
  "target must be a tool's name, tool.<name>.<operation>, or a model as <provider>/<id>. A * can only be the last part of an operation, as in tool.shop.get.*.";

@Injectable()
export class RevocationsService {
  constructor(
    private readonly database: Database,
    private readonly snapshots: SnapshotsService,
  ) {}

  /** Those in force, newest first. */
  async list(caller: Caller, request: EnvironmentPageArgs = {}): Promise<Page<Revocation>> {
    const environment = authorize(caller, Scope.READ, request.environment);
    return readPage(request, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
      this.database.rows<Revocation>(
        `select ${COLUMNS} from pawl.revocations
         where environment = $1 and lifted_at = 'infinity' and ($2::uuid is null or id < $2) order by id desc limit $3`,
        [environment, after, limit],
      ),
    );
  }

  async revoke(caller: Caller, input: ToolRevokeInput): Promise<Revocation> {
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(ToolRevokeInput, input);
    const { target, reason = null } = input;
    if (!TARGET.test(target)) throw new DomainError('INVALID_INPUT', MALFORMED, { field: 'target' });
    await assertEnvironmentExists(this.database, environment);
    if (!input.force) await this.assertKnown(environment, target);
    return this.database.transaction(async (tx) => {
      const revocation = await tx.one<Revocation>(
        `insert into pawl.revocations (id, environment, target, reason, created_by) values ($1, $2, $3, $4, $5)
         on conflict (environment, lifted_at, target) do update set reason = coalesce($4, revocations.reason)
         returning ${COLUMNS}`,
        [uuid(), environment, target, reason, caller.actor],
      );
      await recordChange(tx, caller, {
        ...subjectOf(environment, target),
        action: 'tool.revoked',
        detail: { target, reason },
      });
      return revocation;
    });
  }

  /** For runs that are dispatched from now on. */
  async restore(caller: Caller, input: ToolRestoreInput): Promise<void> {
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(ToolRestoreInput, input);
    const { target } = input;
    await this.database.transaction(async (tx) => {
      const lifted = await tx.execute(
        `update pawl.revocations set lifted_at = now() where environment = $1 and target = $2 and lifted_at = 'infinity'`,
        [environment, target],
      );
      if (lifted === 0)
        throw new DomainError('NOT_REVOKED', `"${target}" is not revoked.`, { field: 'target' });
      await recordChange(tx, caller, {
        ...subjectOf(environment, target),
        action: 'tool.restored',
        detail: { target },
      });
    });
  }

  /** A misspelt revocation would stop nothing, and its author would think that it had. */
  private async assertKnown(environment: string, target: string): Promise<void> {
    const current = await this.snapshots.current(environment);
    if (current && matchesSomething(target, current.graph)) return;
    const pinned = await this.database.rows<{ digest: string }>(
      `select distinct snapshot_digest as digest from pawl.agent_runs
       where environment = $1 and finished_at is null and snapshot_digest is not null`,
      [environment],
    );
    for (const { digest } of pinned) {
      if (matchesSomething(target, (await this.snapshots.hydrate(digest)).graph)) return;
    }
    const hint = current ? hintFor(target, current.graph) : 'No project has been applied.';
    throw new DomainError(
      'TOOL_NOT_FOUND',
      `"${target}" matches nothing in the current snapshot, or in that of an unfinished run. ${hint}`,
      { field: 'target' },
    );
  }
}

const subjectOf = (environment: string, target: string): { environment: string; subject: string } => ({
  environment,
  subject: `tool:${parseGrant(target).tool}`,
});
