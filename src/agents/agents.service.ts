import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { assertEnvironmentExists, authorize, recordChange, Scope, type Caller } from '../access/index.js';
import {
  assertValid,
  batchById,
  Database,
  DomainError,
  NAME,
  prepared,
  readPage,
  type Page,
} from '../platform/index.js';
import { subjectOf, type Agent } from './agent.entity.js';
import { AgentCreateInput, type AgentRef, type AgentsArgs } from './agent.graphql.js';

const FIND = prepared(
  `select id, environment, name, runtime, created_at, code, params_schema, active_version_id, last_version_no,
          high_water_mark, canary_version_id, canary_slots, archived_at
   from pawl.agents where environment = $1 and name = $2`,
);

@Injectable()
export class AgentsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) =>
    this.database.rows<Agent>('select * from pawl.agents where id = any($1)', [ids]),
  );

  constructor(private readonly database: Database) {}

  async create(caller: Caller, input: AgentCreateInput): Promise<Agent> {
    const environment = authorize(caller, Scope.DEPLOY, input.environment);
    assertValid(AgentCreateInput, input);
    const { name, runtime } = input;
    return this.database.transaction(async (tx) => {
      await assertEnvironmentExists(tx, environment);
      const agent = await tx.row<Agent>(
        `insert into pawl.agents (id, environment, name, runtime) values ($1, $2, $3, $4)
         on conflict on constraint agents_name_key do nothing returning *`,
        [uuid(), environment, name, runtime],
      );
      if (!agent)
        throw new DomainError('NAME_TAKEN', `The agent "${name}" exists already.`, { field: 'name' });
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'agent.created', detail: { runtime } });
      return agent;
    });
  }

  async find(caller: Caller, ref: AgentRef, scope: Scope | Scope[] = Scope.READ): Promise<Agent | null> {
    const environment = authorize(caller, scope, ref.environment);
    if (!NAME.test(ref.agent)) return null;
    return this.database.row<Agent>(FIND, [environment, ref.agent]);
  }

  /** Checks the caller for what it is about to do, and returns the agent. */
  async get(caller: Caller, ref: AgentRef, scope: Scope | Scope[] = Scope.READ): Promise<Agent> {
    const agent = await this.find(caller, ref, scope);
    if (agent) return agent;
    throw new DomainError(
      'AGENT_NOT_FOUND',
      `There is no agent "${ref.agent}" in this environment. Create it first.`,
      {
        field: 'agent',
      },
    );
  }

  async list(caller: Caller, request: AgentsArgs = {}): Promise<Page<Agent>> {
    const environment = authorize(caller, Scope.READ, request.environment);
    // PostgreSQL's text cannot hold a NUL, and no name holds a space.
    const search = request.search?.trim().replaceAll('\0', ' ') ?? '';
    return readPage(
      request,
      { of: ({ name }) => name, accepts: (cursor) => NAME.test(cursor) },
      (after, limit) =>
        this.database.rows<Agent>(
          `select * from pawl.agents
           where environment = $1 and name > $2 and (archived_at is not null) = $4 and strpos(lower(name), lower($5)) > 0
           order by name limit $3`,
          [environment, after ?? '', limit, request.archived ?? false, search],
        ),
    );
  }
}
