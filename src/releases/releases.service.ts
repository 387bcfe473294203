import { Injectable } from '@nestjs/common';
import { Scope, type Caller } from '../access/index.js';
import { AgentsService, type Agent } from '../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import { LocksService } from '../packages/index.js';
import { assertValid, DomainError } from '../platform/index.js';
import type { LockedPackage } from '../runtimes/index.js';
import {
  LifecycleService,
  RedeployError,
  SavesService,
  VersionsService,
  type Version,
} from '../versions/index.js';
import { AgentDeployInput, AgentRollbackInput, AgentSaveInput } from './release.graphql.js';

export interface Deployment {
  agent: Agent;
  /** Null after a legacy save. */
  version: Version | null;
  /** Whether this made the version go live. A newer one may have been first. */
  activated: boolean;
}

/** Changes which code an agent serves. A save that fails throws `RedeployError`, and changes nothing. */
@Injectable()
export class ReleasesService {
  constructor(
    private readonly flags: FlagsService,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly saves: SavesService,
    private readonly lifecycle: LifecycleService,
    private readonly locks: LocksService,
  ) {}

  /** The single-file save. The flag chooses its path. */
  async save(caller: Caller, input: AgentSaveInput, signal?: AbortSignal): Promise<Deployment> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    assertValid(AgentSaveInput, input);
    if (!(await this.flags.isEnabled(VERSIONED_DISPATCH))) {
      return {
        agent: await this.saves.saveSingleFile(caller, agent, input.code),
        version: null,
        activated: false,
      };
    }
    const version = await this.saves.saveEntrypoint(
      { caller, agent, intent: {}, note: input.note },
      input.code,
    );
    return this.outcomeOf(agent, await this.versions.whenBuilt(version, signal));
  }

  async deploy(caller: Caller, input: AgentDeployInput, signal?: AbortSignal): Promise<Deployment> {
    const agent = await this.versionedAgent(caller, input);
    assertValid(AgentDeployInput, input);
    const intent = { activate: input.activate ?? true, upgrade: input.upgrade ?? false };
    const version = await this.saves.saveFiles({ caller, agent, intent, note: input.note }, input.files);
    return this.outcomeOf(
      agent,
      input.wait === false ? version : await this.versions.whenBuilt(version, signal),
    );
  }

  /** One step, with no build. */
  async rollBack(caller: Caller, input: AgentRollbackInput): Promise<Deployment> {
    const agent = await this.versionedAgent(caller, input);
    assertValid(AgentRollbackInput, input);
    const version = await this.versions.getOf(agent, input.versionNumber);
    if (version.state !== 'BUILT') {
      const usable = (await this.versions.recentlyBuilt(agent)).map((number) => `v${number}`);
      const advice =
        usable.length > 0 ? `Pick one of: ${usable.join(', ')}.` : 'No version of this agent has.';
      throw new DomainError('ROLLBACK_REJECTED', `v${version.number} has not built. ${advice}`, {
        field: 'versionNumber',
      });
    }
    const revoked = input.force ? [] : await this.revokedPackages(version);
    if (revoked.length > 0) {
      const names = revoked.map(({ name, version }) => `${name} ${version}`).join(', ');
      throw new DomainError(
        'REVOKED',
        `v${version.number} holds revoked packages: ${names}. Use force to serve it anyway.`,
        { field: 'force' },
      );
    }
    await this.lifecycle.rollBack(caller, version, input.reason);
    return this.outcomeOf(agent, await this.versions.getOf(agent, version.number));
  }

  async revokedPackages(version: Version): Promise<LockedPackage[]> {
    return this.locks.revokedIn(version.runtime, await this.lifecycle.lockOf(version.id));
  }

  private async versionedAgent(caller: Caller, input: AgentDeployInput | AgentRollbackInput): Promise<Agent> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    if (await this.flags.isEnabled(VERSIONED_DISPATCH)) return agent;
    throw new DomainError(
      'VERSIONING_DISABLED',
      `${VERSIONED_DISPATCH} is off. An admin can turn it on: pawl flag on`,
    );
  }

  private async outcomeOf(agent: Agent, version: Version): Promise<Deployment> {
    if (version.failure) throw new RedeployError(version.failure, version);
    return {
      agent: (await this.agents.load(agent.id)) ?? agent,
      version,
      activated: version.activatedAt !== null,
    };
  }
}
