import { Injectable } from '@nestjs/common';
import { assertNotArchived, type Agent } from '../agents/index.js';
import { batchById, Database } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { adopt, lockAgent } from './activation.store.js';
import type { ParamsSchema } from './params/field.js';
import { READ_NEEDING_OTHER_FILES, READ_STRANDED_AGENTS } from './version.store.js';

/** The code that a run is tied to for its whole life: a version, or else a copy of the single file. */
export interface Binding {
  agentId: string;
  versionId: string | null;
  code: string | null;
  /** The version that the code comes from, whether it is bound or copied. Null after a legacy save. */
  originId: string | null;
  paramsSchema: ParamsSchema;
  /** Whether the run counts towards its version's canary. */
  canary?: boolean;
}

export const versioningDisabled = (field?: string): DomainError =>
  new DomainError(
    'VERSIONING_DISABLED',
    'AGENT_VERSIONED_DISPATCH_ENABLED is off. An admin can turn it on: pawl flag on',
    { field },
  );

@Injectable()
export class BindingsService {
  private readonly loadIfManyFiles = batchById((ids) =>
    this.database.rows(READ_NEEDING_OTHER_FILES, { ids }),
  );

  constructor(private readonly database: Database) {}

  /** What is serving. `agent` is one reading of its row, so the pointer, the code and the schema belong together. */
  async bind(agent: Agent, versioned: boolean): Promise<Binding> {
    assertNotArchived(agent);
    if (agent.code === null) {
      throw new DomainError(
        'NOT_DEPLOYED',
        `"${agent.name}" has no working code yet. Save or deploy it first.`,
        {
          field: 'agent',
        },
      );
    }
    return versioned ? this.bindVersion(agent) : this.bindSingleFile(agent);
  }

  /** The agents that cannot run while the flag is off, as `environment/name`. */
  async strandedWithoutVersions(): Promise<string[]> {
    const agents = await this.database.rows(READ_STRANDED_AGENTS);
    return agents.map(({ environment, name }) => `${environment}/${name}`);
  }

  /** Whether what it serves has more than the one file that runs while the flag is off. */
  async needsVersioning({ activeVersionId }: Pick<Agent, 'activeVersionId'>): Promise<boolean> {
    return activeVersionId !== null && (await this.loadIfManyFiles(activeVersionId)) !== null;
  }

  private async bindVersion(found: Agent): Promise<Binding> {
    const agent = found.activeVersionId
      ? found
      : await this.database.transaction(async (tx) => adopt(tx, await lockAgent(tx, found.id)));
    return { ...commonTo(agent), versionId: agent.activeVersionId, code: null };
  }

  private async bindSingleFile(agent: Agent): Promise<Binding> {
    if (await this.needsVersioning(agent)) {
      throw new DomainError(
        'VERSIONING_DISABLED',
        `"${agent.name}" needs more than its one file, and versioned dispatch is off. Turn it on, or save a single file.`,
        { field: 'agent' },
      );
    }
    return { ...commonTo(agent), versionId: null, code: agent.code };
  }
}

const commonTo = (agent: Agent): Pick<Binding, 'agentId' | 'originId' | 'paramsSchema'> => ({
  agentId: agent.id,
  originId: agent.activeVersionId,
  paramsSchema: agent.paramsSchema as ParamsSchema,
});
