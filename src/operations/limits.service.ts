import { Injectable } from '@nestjs/common';
import {
  assertEnvironmentExists,
  authorize,
  authorizeAdmin,
  recordChange,
  Scope,
  type Caller,
  type InEnvironment,
} from '../access/index.js';
import { AgentsService, subjectOf } from '../agents/index.js';
import { assertValid, Database, NAME, readPage, type Page, type PageRequest } from '../platform/index.js';
import { advanceBacklog, TurnLimit, WHOLE_TENANT } from '../platform/queue/index.js';
import { RUN_LANE } from '../runs/index.js';
import { ConcurrencyLimitSetInput, type ConcurrencyLimit } from './limit.graphql.js';

/** Sorts before every name. */
const ENVIRONMENT_CURSOR = '*';

@Injectable()
export class LimitsService {
  constructor(
    private readonly database: Database,
    private readonly agents: AgentsService,
  ) {}

  async list(caller: Caller, request: InEnvironment & PageRequest = {}): Promise<Page<ConcurrencyLimit>> {
    const environment = authorize(caller, Scope.READ, request.environment);
    const cursors = {
      of: ({ agent }: ConcurrencyLimit) => agent ?? ENVIRONMENT_CURSOR,
      accepts: (cursor: string) => cursor === ENVIRONMENT_CURSOR || NAME.test(cursor),
    };
    return readPage(request, cursors, (after, limit) =>
      this.database.rows<ConcurrencyLimit>(
        `select name as agent, max as max_runs
         from pawl.concurrency_limits left join pawl.agents on id = nullif(owner, $3)::uuid
         where lane = $1 and tenant = $2 and (owner = $3 or name is not null) and coalesce(name, $4) collate "C" > $5
         order by name collate "C" nulls first limit $6`,
        [RUN_LANE, environment, WHOLE_TENANT, ENVIRONMENT_CURSOR, after ?? '', limit],
      ),
    );
  }

  /** Only the admin may, because a higher limit takes slots from other environments. */
  async set(caller: Caller, input: ConcurrencyLimitSetInput): Promise<ConcurrencyLimit | null> {
    authorizeAdmin(caller);
    assertValid(ConcurrencyLimitSetInput, input);
    const environment = authorize(caller, Scope.READ, input.environment);
    await assertEnvironmentExists(this.database, environment);
    const { agent: name = null, maxRuns = null } = input;
    const agent = name === null ? null : await this.agents.get(caller, { environment, agent: name });
    const key = { lane: RUN_LANE, tenant: environment, owner: agent?.id ?? WHOLE_TENANT };
    await this.database.transaction(async (tx) => {
      if (maxRuns === null) await tx.orm.delete(TurnLimit, key);
      else await tx.orm.upsert(TurnLimit, { ...key, max: maxRuns }, ['lane', 'tenant', 'owner']);
      const subject = agent ? subjectOf(agent) : { environment, subject: `environment:${environment}` };
      await recordChange(tx, caller, { ...subject, action: 'concurrencyLimit.set', detail: { maxRuns } });
    });
    await advanceBacklog(this.database);
    return maxRuns === null ? null : { agent: name, maxRuns };
  }
}
