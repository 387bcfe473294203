import { Injectable } from '@nestjs/common';
import { authorize, recordChange, Scope, type Caller } from '../access/index.js';
import { AgentsService, subjectOf } from '../agents/index.js';
import { Database } from '../platform/database/index.js';
import { assertValid, DomainError, throwFaults } from '../platform/index.js';
import { setLimit } from '../platform/queue/index.js';
import { detachSteps, RUN_LANE } from '../runs/index.js';
import { dropUnusedContents } from '../versions/index.js';
import { READ_NEEDS_OF_AGENT } from './agent-deletion.store.js';
import { AgentDeleteInput } from './retention.graphql.js';

/** Removes an archived agent for good. Its rows go by cascades, and then the source that no other agent shares. */
@Injectable()
export class AgentDeletionsService {
  constructor(
    private readonly database: Database,
    private readonly agents: AgentsService,
  ) {}

  async delete(caller: Caller, input: AgentDeleteInput): Promise<void> {
    // Journals go with it, and a key that can only deploy must not be able to erase what its code did.
    authorize(caller, Scope.APPLY, input.environment);
    const { id } = await this.agents.get(caller, input, Scope.DEPLOY);
    assertValid(AgentDeleteInput, input);
    await this.database.transaction(async (tx) => {
      const agent = await this.agents.lock(tx, id);
      const { environment, name } = agent;
      if (!agent.archivedAt) {
        const message = `Only an archived agent can be deleted. Archive it first: pawl archive ${name}`;
        throw new DomainError('AGENT_NOT_ARCHIVED', message, { field: 'agent' });
      }
      const needs = await tx.rows(READ_NEEDS_OF_AGENT, { id, environment, name });
      throwFaults(needs.map(({ message }) => ({ code: 'AGENT_IN_USE', message, field: 'agent' })));
      await detachSteps(tx, id);
      await setLimit(tx, { lane: RUN_LANE, tenant: environment, owner: id }, null);
      await this.agents.remove(tx, id);
      const detail = { reason: input.reason ?? undefined };
      await recordChange(tx, caller, { ...subjectOf(agent), action: 'agent.deleted', detail });
    });
    await this.database.transaction(dropUnusedContents);
  }
}
