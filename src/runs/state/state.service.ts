import { Injectable } from '@nestjs/common';
import { IsNull, MoreThan, Repository } from 'typeorm';
import { recordChange, Scope, type Caller } from '../../access/index.js';
import { AgentsService, subjectOf } from '../../agents/index.js';
import { batchBy, Database, InjectRepository, readPage, type Page } from '../../platform/database/index.js';
import { DomainError, type Json } from '../../platform/index.js';
import type { Version } from '../../versions/index.js';
import { NO_SESSION, StateScope, type StateEntry, type StateEntryRow } from './state.entity.js';
import type { StateArgs, StateClearInput, StateSessionsArgs } from './state.graphql.js';
import { CLEAR, LIST_ENTRIES, LOCK_SCOPE, READ_LATER_WRITERS, READ_VALUES } from './state.store.js';

const anyText = (): boolean => true;
const placeOf = ({ agentId, session, key }: Pick<StateEntry, 'agentId' | 'session' | 'key'>): string =>
  JSON.stringify([agentId, session, key]);

/** State as people read and clear it. */
@Injectable()
export class StateService {
  private readonly loadValue = batchBy<Pick<StateEntryRow, 'agentId' | 'session' | 'key' | 'json'>>(
    placeOf,
    (places) => this.database.rows(READ_VALUES, { places }),
  );

  constructor(
    @InjectRepository(StateScope) private readonly scopes: Repository<StateScope>,
    private readonly database: Database,
    private readonly agents: AgentsService,
  ) {}

  /** By key. */
  async list(caller: Caller, request: StateArgs): Promise<Page<StateEntry>> {
    const agent = await this.agents.get(caller, request);
    const wanted = selectionOf(agent.id, request);
    return readPage<StateEntry>(request, { of: ({ key }) => key, accepts: anyText }, (after, limit) =>
      this.database.rows(LIST_ENTRIES, { ...wanted, after: after ?? '', limit }),
    );
  }

  /** For an entry that `list` gave. Null if it has been deleted since. */
  async valueOf(entry: StateEntry): Promise<Json> {
    return JSON.parse((await this.loadValue(placeOf(entry)))?.json ?? 'null') as Json;
  }

  /** Those that have state, by name. */
  async sessions(caller: Caller, request: StateSessionsArgs): Promise<Page<StateScope>> {
    const { id: agentId } = await this.agents.get(caller, request);
    return readPage<StateScope>(request, { of: ({ session }) => session, accepts: anyText }, (after, take) =>
      this.scopes.find({
        where: { agentId, session: MoreThan(after ?? NO_SESSION), keys: MoreThan(0), copiedFor: IsNull() },
        order: { session: 'ASC' },
        take,
      }),
    );
  }

  /** Gives how many keys it has deleted. */
  async clear(caller: Caller, input: StateClearInput): Promise<number> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    const wanted = selectionOf(agent.id, input);
    const { agentId, session } = wanted;
    return this.database.transaction(async (tx) => {
      await tx.execute(LOCK_SCOPE, wanted);
      const { keys } = await tx.one(CLEAR, wanted);
      await tx.repository(StateScope).delete({ agentId, session, keys: 0 });
      const detail = { session: input.session ?? null, key: wanted.key, prefix: input.prefix ?? null, keys };
      if (keys > 0) await recordChange(tx, caller, { ...subjectOf(agent), action: 'state.cleared', detail });
      return keys;
    });
  }

  /** What whoever rolls back to this version has to know. */
  async warnOfRollback({ agentId, number }: Pick<Version, 'agentId' | 'number'>): Promise<string[]> {
    const writers = await this.database.rows(READ_LATER_WRITERS, { agentId, number });
    if (writers.length === 0) return [];
    const names = writers.map((writer) => `v${writer.number}`).join(', ');
    return [
      `A rollback does not undo state. v${number} will read what ${names} wrote. Look at it with \`pawl state list\`.`,
    ];
  }
}

/** An empty name is refused, since a caller's unset variable must not select the agent's own state. */
function selectionOf(
  agentId: string,
  { session, key, prefix }: Omit<StateClearInput, 'agent'>,
): { agentId: string; session: string; key: string | null; prefix: string } {
  if (session === NO_SESSION)
    throw new DomainError('INVALID_INPUT', 'session must not be empty.', { field: 'session' });
  return { agentId, session: session ?? NO_SESSION, key: key ?? null, prefix: prefix ?? '' };
}
