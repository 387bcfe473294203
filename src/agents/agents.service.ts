import { Injectable } from '@nestjs/common';
import { And, In, IsNull, MoreThan, Not, Raw, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { assertEnvironmentExists, authorize, recordChange, Scope, type Caller } from '../access/index.js';
import {
  batchById,
  Database,
  InjectRepository,
  largeColumn,
  readPage,
  type Page,
  type Sql,
} from '../platform/database/index.js';
import { assertValid, DomainError, NAME } from '../platform/index.js';
import { Agent, AS_AGENT_SUMMARY, subjectOf, type AgentSummary } from './agent.entity.js';
import { AgentCreateInput, type AgentRef, type AgentsArgs } from './agent.graphql.js';
import { CREATE_AGENT_IF_NEW, FIND_AGENT } from './agent.store.js';

@Injectable()
export class AgentsService {
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchById((ids) => this.agents.findBy({ id: In(ids) }));
  readonly loadSummary = batchById<AgentSummary>((ids) =>
    this.agents.find({ select: AS_AGENT_SUMMARY, where: { id: In(ids) } }),
  );
  readonly codeOf = largeColumn<string>(this.database, 'pawl.agents', 'code');
  readonly paramsSchemaOf = largeColumn<unknown>(this.database, 'pawl.agents', 'params_schema');
  private readonly loadIfCoded = batchById((ids) =>
    this.agents.find({ select: { id: true }, where: { id: In(ids), code: Not(IsNull()) } }),
  );

  constructor(
    private readonly database: Database,
    @InjectRepository(Agent) private readonly agents: Repository<Agent>,
  ) {}

  async create(caller: Caller, input: AgentCreateInput): Promise<Agent> {
    const environment = authorize(caller, Scope.DEPLOY, input.environment);
    assertValid(AgentCreateInput, input);
    const { name, runtime } = input;
    return this.database.transaction(async (tx) => {
      await assertEnvironmentExists(tx, environment);
      const agent = await tx.row(CREATE_AGENT_IF_NEW, { id: uuid(), environment, name, runtime });
      if (!agent)
        throw new DomainError(
          'NAME_TAKEN',
          `The agent "${name}" exists already. If it is archived, restore it or delete it.`,
          { field: 'name' },
        );
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'agent.created', detail: { runtime } });
      return agent;
    });
  }

  async find(caller: Caller, ref: AgentRef, scope: Scope | Scope[] = Scope.READ): Promise<Agent | null> {
    return this.named(authorize(caller, scope, ref.environment), ref.agent);
  }

  /** For following a name from a snapshot, on behalf of a caller that has been checked. */
  async named(environment: string, name: string): Promise<Agent | null> {
    return NAME.test(name) ? this.database.row(FIND_AGENT, { environment, name }) : null;
  }

  async hasCode(id: string): Promise<boolean> {
    return (await this.loadIfCoded(id)) !== null;
  }

  /** Those that can be run, by name. For an environment that the caller has already been allowed to act in. */
  serving(environment: string): Promise<Pick<Agent, 'name' | 'paramsSchema'>[]> {
    return this.agents.find({
      select: { id: true, name: true, paramsSchema: true },
      where: { environment, archivedAt: IsNull(), code: Not(IsNull()) },
      order: { name: 'ASC' },
    });
  }

  /** In any environment. */
  anyUses(runtime: Agent['runtime']): Promise<boolean> {
    return this.agents.existsBy({ runtime });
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

  /** Until the transaction ends, nothing can change the agent or come to refer to it. */
  async lock(tx: Sql, id: string): Promise<Agent> {
    const agent = await tx.repository(Agent).findOne({ where: { id }, lock: { mode: 'pessimistic_write' } });
    if (agent) return agent;
    throw new DomainError('AGENT_NOT_FOUND', 'This agent has just been deleted.', { field: 'agent' });
  }

  /** With all that belongs to it. Call it under `lock`. */
  async remove(tx: Sql, id: string): Promise<void> {
    await tx.repository(Agent).delete({ id });
  }

  async list(caller: Caller, request: AgentsArgs = {}): Promise<Page<AgentSummary>> {
    const environment = authorize(caller, Scope.READ, request.environment);
    // PostgreSQL's text cannot hold a NUL, and no name holds a space.
    const search = request.search?.trim().replaceAll('\0', ' ') ?? '';
    const matching = Raw((name) => `strpos(lower(${name}), lower(:search)) > 0`, { search });
    const archivedAt = request.archived ? Not(IsNull()) : IsNull();
    return readPage(
      request,
      { of: ({ name }) => name, accepts: (cursor) => NAME.test(cursor) },
      (after, take) =>
        this.agents.find({
          select: AS_AGENT_SUMMARY,
          where: { environment, archivedAt, name: And(MoreThan(after ?? ''), matching) },
          order: { name: 'ASC' },
          take,
        }),
    );
  }
}
