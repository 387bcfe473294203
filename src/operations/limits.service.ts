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
import { Database, readPage, type Page, type PageRequest } from '../platform/database/index.js';
import { assertValid, NAME } from '../platform/index.js';
import { advanceBacklog, setLimit, WHOLE_TENANT } from '../platform/queue/index.js';
import { RUN_LANE } from '../runs/index.js';
import { ConcurrencyLimitSetInput, type ConcurrencyLimit } from './limit.graphql.js';
import { ENVIRONMENT_CURSOR, LIST_LIMITS } from './limit.store.js';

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
      this.database.rows(LIST_LIMITS, { lane: RUN_LANE, environment, after: after ?? '', limit }),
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
    const line = { lane: RUN_LANE, tenant: environment, owner: agent?.id ?? WHOLE_TENANT };
    await this.database.transaction(async (tx) => {
      await setLimit(tx, line, maxRuns);
      const subject = agent ? subjectOf(agent) : { environment, subject: `environment:${environment}` };
      await recordChange(tx, caller, { ...subject, action: 'concurrencyLimit.set', detail: { maxRuns } });
    });
    await advanceBacklog(this.database);
    return maxRuns === null ? null : { agent: name, maxRuns };
  }
}
