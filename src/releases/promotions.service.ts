import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../access/index.js';
import { AgentsService, assertNotArchived, type Agent } from '../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import { assertValid, DomainError, hasCode } from '../platform/index.js';
import {
  SavesService,
  SEES_CODE,
  versioningDisabled,
  VersionsService,
  type Version,
} from '../versions/index.js';
import { AgentPromoteFromInput } from './release.graphql.js';
import { intentOf, ReleasesService, type Deployment } from './releases.service.js';
import { RevokedPackages } from './revoked-packages.js';

/** Brings a version over from another environment. It runs under the snapshot and the secrets of its new one. */
@Injectable()
export class PromotionsService {
  constructor(
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly saves: SavesService,
    private readonly revoked: RevokedPackages,
    private readonly releases: ReleasesService,
  ) {}

  /** `caller` deploys here, and `reader` may see the code there. Only the admin can be both. */
  async promoteFrom(
    caller: Caller,
    input: Omit<AgentPromoteFromInput, 'fromKey'>,
    { reader = caller, signal }: { reader?: Caller; signal?: AbortSignal } = {},
  ): Promise<Deployment> {
    const environment = authorize(caller, Scope.DEPLOY, input.environment);
    assertValid(AgentPromoteFromInput, input);
    if (input.from === environment) {
      const message = `"${environment}" is also where it would go. Name the environment to promote to, as with -e production.`;
      throw new DomainError('INVALID_INPUT', message, { field: 'from' });
    }
    const source = await this.sourceOf(reader, input);
    if (!(await this.flags.isEnabled(VERSIONED_DISPATCH))) throw versioningDisabled();
    const revoked = await this.revoked.describe(source);
    if (revoked) {
      const message = `${revoked} Deploy it in "${input.from}" with the newest allowed packages first.`;
      throw new DomainError('REVOKED', message, { field: 'from' });
    }
    const intent = { ...intentOf(input), copyOf: source.id };
    const agent = await this.targetOf(caller, environment, source);
    const origin = `From ${source.environment} v${source.number}`;
    const remark = input.reason ?? source.note;
    const note = remark ? `${origin}: ${remark}` : origin;
    const { expectedVersion, idempotencyKey } = input;
    const version =
      (await this.earlierCopy(agent, source)) ??
      (await this.saves.saveCopy({ caller, agent, intent, note, expectedVersion, idempotencyKey }, source));
    return this.releases.outcomeOf(
      caller,
      agent,
      input.wait === false ? version : await this.versions.whenBuilt(version, signal),
    );
  }

  private async sourceOf(
    reader: Caller,
    { agent: name, from, versionNumber }: AgentPromoteFromInput,
  ): Promise<Version> {
    const refusal = (code: string, message: string): DomainError =>
      new DomainError(code, message, { field: 'from' });
    const agent = await this.agents.find(reader, { environment: from, agent: name }, SEES_CODE);
    if (!agent) throw refusal('AGENT_NOT_FOUND', `There is no agent "${name}" in "${from}".`);
    const version =
      typeof versionNumber === 'number'
        ? await this.versions.getBuilt(agent, versionNumber, 'PROMOTION_REJECTED')
        : agent.activeVersionId && (await this.versions.load(agent.activeVersionId));
    if (version && !version.legacy) return version;
    throw refusal('PROMOTION_REJECTED', `"${name}" has no such build in "${from}". Deploy it there first.`);
  }

  /** A first promotion creates the agent, as a first deploy does. */
  private async targetOf(caller: Caller, environment: string, source: Version): Promise<Agent> {
    const { agentName: name, runtime } = source;
    await this.agents.create(caller, { environment, name, runtime }).catch((error: unknown) => {
      if (!hasCode(error, 'NAME_TAKEN')) throw error;
    });
    const agent = await this.agents.get(caller, { environment, agent: name }, Scope.DEPLOY);
    assertNotArchived(agent);
    if (agent.runtime === runtime) return agent;
    throw new DomainError(
      'PROMOTION_REJECTED',
      `"${name}" is a ${runtime} agent in "${source.environment}", and a ${agent.runtime} agent here. Archive and delete this one first.`,
      { field: 'agent' },
    );
  }

  /** A request that is sent again finds its version live, and makes no other. */
  private async earlierCopy(agent: Agent, source: Version): Promise<Version | null> {
    const latest = await this.versions.loadLatest(agent.id);
    return latest?.intent.copyOf === source.id && latest.id === agent.activeVersionId ? latest : null;
  }
}
