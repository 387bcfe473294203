import { Injectable } from '@nestjs/common';
import { LessThan, Raw, Repository } from 'typeorm';
import { validate as isUuid, v7 as uuid } from 'uuid';
import {
  assertEnvironmentExists,
  authorize,
  recordChange,
  Scope,
  type Caller,
  type EnvironmentPageArgs,
} from '../../access/index.js';
import { Database, InjectRepository, readPage, type Page } from '../../platform/database/index.js';
import { assertValid, DomainError } from '../../platform/index.js';
import { parseGrant } from '../../projects/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import { RevocationRow, type Revocation } from './revocation.entity.js';
import { ToolRestoreInput, ToolRevokeInput } from './revocation.graphql.js';
import { LIFT, REVOKE, SNAPSHOTS_IN_USE } from './revocation.store.js';
import { hintFor, matchesSomething, TARGET } from './targets.js';

const MALFORMED =
  "target must be a tool's name, tool.<name>.<operation>, or a model as <provider>/<id>. A * can only be the last part of an operation, as in tool.shop.get.*.";

const IN_FORCE = { liftedAt: Raw((liftedAt) => `${liftedAt} = 'infinity'`) };

@Injectable()
export class RevocationsService {
  constructor(
    private readonly database: Database,
    @InjectRepository(RevocationRow) private readonly revocations: Repository<RevocationRow>,
    private readonly snapshots: SnapshotsService,
  ) {}

  /** Those in force, newest first. */
  async list(caller: Caller, request: EnvironmentPageArgs = {}): Promise<Page<Revocation>> {
    const environment = authorize(caller, Scope.READ, request.environment);
    return readPage(request, { of: ({ id }) => id, accepts: isUuid }, (after, take) =>
      this.revocations.find({
        where: { environment, ...IN_FORCE, ...(after && { id: LessThan(after) }) },
        order: { id: 'DESC' },
        take,
      }),
    );
  }

  /** For an environment whose authority the caller has already been allowed to see. */
  async targetsInForce(environment: string): Promise<string[]> {
    return (await this.revocations.findBy({ environment, ...IN_FORCE })).map(({ target }) => target);
  }

  async revoke(caller: Caller, input: ToolRevokeInput): Promise<Revocation> {
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(ToolRevokeInput, input);
    const { target, reason = null } = input;
    if (!TARGET.test(target)) throw new DomainError('INVALID_INPUT', MALFORMED, { field: 'target' });
    await assertEnvironmentExists(this.database, environment);
    if (!input.force) await this.assertKnown(environment, target);
    return this.database.transaction(async (tx) => {
      const revocation = await tx.one(REVOKE, {
        id: uuid(),
        environment,
        target,
        reason,
        createdBy: caller.actor,
      });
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
      if ((await tx.execute(LIFT, { environment, target })) === 0)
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
    for (const { snapshotDigest } of await this.database.rows(SNAPSHOTS_IN_USE, { environment })) {
      if (snapshotDigest && matchesSomething(target, (await this.snapshots.hydrate(snapshotDigest)).graph))
        return;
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
