import { Injectable } from '@nestjs/common';
import { Scope, type Caller } from '../access/index.js';
import { AgentsService, assertNotArchived, type Agent, type AgentRef } from '../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../flags/index.js';
import { assertValid, DomainError } from '../platform/index.js';
import { RehearsalsService } from '../rehearsals/index.js';
import { StateService } from '../runs/index.js';
import {
  ActivationsService,
  DeployStage,
  hasCodeWithoutVersion,
  LifecycleService,
  RedeployError,
  SavesService,
  versioningDisabled,
  VersionImages,
  VersionsService,
  VersionStatus,
  type CanaryVerdict,
  type Decider,
  type DeployFailure,
  type DeployIntent,
  type Expected,
  type Moved,
  type Version,
} from '../versions/index.js';
import { planOf } from './canaries/canary.graphql.js';
import { CanaryJudge } from './canaries/judge.js';
import { SingleFilePackagesService } from './cutover/single-file-packages.service.js';
import {
  AgentArchiveInput,
  AgentDeployInput,
  AgentRollbackInput,
  AgentSaveInput,
  DecisionInput,
  type AgentPromoteInput,
  type BuildCancelInput,
  type CanaryWithdrawInput,
} from './release.graphql.js';
import { describeEnded } from './ended-versions.js';
import { RevokedPackages } from './revoked-packages.js';

export interface Deployment {
  agent: Agent;
  /** Null after a legacy save. */
  version: Version | null;
  /** Whether this made the version go live. A newer one may have been first. */
  activated: boolean;
  /** What a rollback has ended, and what it has not undone. */
  warnings?: string[];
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
    private readonly activations: ActivationsService,
    private readonly revoked: RevokedPackages,
    private readonly images: VersionImages,
    private readonly judge: CanaryJudge,
    private readonly singleFilePackages: SingleFilePackagesService,
    private readonly state: StateService,
    private readonly rehearsals: RehearsalsService,
  ) {}

  /** The single-file save. The flag chooses its path. */
  async save(caller: Caller, input: AgentSaveInput, signal?: AbortSignal): Promise<Deployment> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    assertValid(AgentSaveInput, input);
    const { code, note, expectedVersion, expectedCode, idempotencyKey } = input;
    if (!(await this.flags.isEnabled(VERSIONED_DISPATCH))) {
      if (typeof expectedVersion === 'number') throw versioningDisabled('expectedVersion');
      const faults = await this.singleFilePackages.findRevoked(agent.runtime);
      if (faults.length > 0) throw new RedeployError({ stage: DeployStage.REQUIREMENTS, faults });
      const saved = await this.saves.saveSingleFile(caller, agent, code, expectedCode);
      return { agent: saved, version: null, activated: false };
    }
    const version = await this.saves.saveEntrypoint(
      { caller, agent, intent: rehearsalIn(input), note, expectedVersion, expectedCode, idempotencyKey },
      code,
    );
    return this.outcomeOf(caller, agent, await this.versions.whenBuilt(version, signal));
  }

  async deploy(caller: Caller, input: AgentDeployInput, signal?: AbortSignal): Promise<Deployment> {
    const agent = await this.versionedAgent(caller, input);
    assertValid(AgentDeployInput, input);
    const { files, note, expectedVersion, expectedCode, idempotencyKey } = input;
    const intent = intentOf(input);
    const version = await this.saves.saveFiles(
      { caller, agent, intent, note, expectedVersion, expectedCode, idempotencyKey },
      files,
      input.entrypoint,
    );
    return this.outcomeOf(
      caller,
      agent,
      input.wait === false ? version : await this.versions.whenBuilt(version, signal),
    );
  }

  /** Forward only: for a READY version, or the candidate. Asking for what is so already changes nothing. */
  async promote(caller: Caller, input: AgentPromoteInput): Promise<Deployment> {
    const [agent, version] = await this.target(caller, input, 'PROMOTION_REJECTED');
    if (version.failure && version.status === VersionStatus.READY && input.rehearse !== false)
      throw await this.refusalOf(caller, version, version.failure);
    const plan = planOf(input.canary);
    const by = { ...caller, reason: input.reason };
    const moved =
      version.status === VersionStatus.CANARY && !plan
        ? await this.endCanary(version, by, 'PROMOTED')
        : await this.activations.promote(version, by, plan);
    const now = await this.versions.getOf(agent, version.number);
    const isAsAsked = plan
      ? now.status === VersionStatus.CANARY &&
        now.canary?.percent === plan.percent &&
        now.canary.minRuns === plan.minRuns
      : now.status === VersionStatus.ACTIVE;
    if (moved || isAsAsked) return this.outcomeOf(caller, agent, now);
    const advice =
      now.status === VersionStatus.SUPERSEDED ? ' To serve it all the same, roll back to it.' : '';
    throw new DomainError(
      'PROMOTION_REJECTED',
      `v${now.number} is ${now.status}, and no longer READY.${advice}`,
      {
        field: 'versionNumber',
      },
    );
  }

  /** One step, with no build, unless retention has collected the version's image. A repeat changes nothing. */
  async rollBack(caller: Caller, input: AgentRollbackInput, signal?: AbortSignal): Promise<Deployment> {
    let [agent, version] = await this.target(caller, input, 'ROLLBACK_REJECTED');
    let ended: string[] = [];
    let kept: string[] = [];
    let expected: Expected = input;
    while (!restsOn(agent, version)) {
      if (hasCodeWithoutVersion(agent)) {
        agent = await this.activations.adopt(agent, expected);
        expected = { expectedVersion: agent.lastVersionNo };
        kept = [`The single file that was serving is kept as v${agent.lastVersionNo}.`];
      }
      const pending = await this.versions.list(caller, agent, { pending: true });
      const moved = await this.activations.rollBack(
        agent,
        version,
        { ...caller, reason: input.reason },
        expected,
      );
      if (moved) {
        agent = { ...agent, ...moved };
        ended = describeEnded(pending, version);
        break;
      }
      const { imageRef, legacy } = await this.versions.getById(version.id);
      if (imageRef === null && !legacy) await this.images.restore(version, signal);
      agent = await this.versionedAgent(caller, input);
    }
    version = await this.versions.getById(version.id);
    const warnings = [...kept, ...ended, ...(await this.state.warnOfRollback(version))];
    return { agent, version, activated: true, warnings };
  }

  /** A named candidate that has been withdrawn already is no error. */
  async withdrawCanary(caller: Caller, input: CanaryWithdrawInput): Promise<Deployment> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    assertValid(DecisionInput, input);
    const candidate =
      typeof input.versionNumber === 'number'
        ? await this.versions.getOf(agent, input.versionNumber)
        : agent.canaryVersionId && (await this.versions.load(agent.canaryVersionId));
    if (!candidate)
      throw new DomainError('NO_CANARY', `"${agent.name}" has no canary running.`, { field: 'agent' });
    const moved = await this.endCanary(candidate, { ...caller, reason: input.reason }, 'WITHDRAWN');
    const version = await this.versions.getOf(agent, candidate.number);
    if (version.canary?.verdict?.state === 'WITHDRAWN' && version.status === VersionStatus.SUPERSEDED)
      return { agent: { ...agent, ...moved }, version, activated: false };
    const message = `v${version.number} is ${version.status}, and not on trial. Nothing was withdrawn.`;
    throw new DomainError('NO_CANARY', message, { field: 'versionNumber' });
  }

  async cancelBuild(caller: Caller, input: BuildCancelInput): Promise<Deployment> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    const cancelled = await this.lifecycle.cancel(
      caller,
      await this.versions.getOf(agent, input.versionNumber),
    );
    const version = await this.versions.getOf(agent, input.versionNumber);
    if (cancelled) return { agent, version, activated: false };
    throw new DomainError(
      'BUILD_ENDED',
      `The build of v${version.number} has ended: it is ${version.status}.`,
      {
        field: 'versionNumber',
      },
    );
  }

  /** An archived agent takes no save and no new run. Its history stays, and its unfinished runs go on. */
  async setArchived(caller: Caller, input: AgentArchiveInput, archived: boolean): Promise<Agent> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    assertValid(AgentArchiveInput, input);
    return this.activations.setArchived(agent, archived, { ...caller, reason: input.reason }, input);
  }

  private async endCanary(candidate: Version, by: Decider, state: CanaryVerdict['state']): Promise<Moved> {
    return this.activations.endCanary(candidate, by, {
      state,
      evidence: await this.judge.evidenceOn(candidate),
    });
  }

  /** The built version that a promotion or a rollback names. */
  private async target(
    caller: Caller,
    input: AgentRollbackInput,
    refusal: string,
  ): Promise<[Agent, Version]> {
    const agent = await this.versionedAgent(caller, input);
    assertValid(AgentRollbackInput, input);
    const version =
      typeof input.versionNumber === 'number'
        ? await this.versions.getBuilt(agent, input.versionNumber, refusal)
        : await this.previousOf(agent);
    if (!input.force) await this.revoked.assertNone(version);
    return [agent, version];
  }

  private previousOf(agent: Agent): Promise<Version> {
    if (agent.canaryVersionId === null) return this.versions.getPrevious(agent);
    throw new DomainError(
      'ROLLBACK_REJECTED',
      `"${agent.name}" has a canary running. Name a version, or end the canary alone: pawl withdraw ${agent.name}`,
      { field: 'versionNumber' },
    );
  }

  private async versionedAgent(caller: Caller, input: AgentRef): Promise<Agent> {
    const agent = await this.agents.get(caller, input, Scope.DEPLOY);
    if (!(await this.flags.isEnabled(VERSIONED_DISPATCH))) throw versioningDisabled();
    assertNotArchived(agent);
    return agent;
  }

  private async refusalOf(caller: Caller, version: Version, failure: DeployFailure): Promise<RedeployError> {
    return new RedeployError(await this.rehearsals.explain(caller, version, failure), version);
  }

  /** Throws if the version has failed, or crashed in its rehearsal. */
  async outcomeOf(caller: Caller, agent: Agent, version: Version): Promise<Deployment> {
    if (version.failure) throw await this.refusalOf(caller, version, version.failure);
    return {
      agent: (await this.agents.load(agent.id)) ?? agent,
      version,
      activated: version.activatedAt !== null,
    };
  }
}

/** Whether it serves this version, and has nothing on its way that a rollback would end. */
const restsOn = (agent: Agent, version: Version): boolean =>
  agent.activeVersionId === version.id &&
  agent.canaryVersionId === null &&
  agent.highWaterMark === agent.lastVersionNo;

const rehearsalIn = ({ rehearse }: Pick<AgentSaveInput, 'rehearse'>): DeployIntent =>
  rehearse === false ? { rehearse } : {};

/** What a deploy asks for, besides its files. */
export function intentOf(input: Omit<AgentDeployInput, 'files'>): DeployIntent {
  const intent = {
    activate: input.activate ?? true,
    upgrade: input.upgrade ?? false,
    canary: planOf(input.canary),
    ...rehearsalIn(input),
  };
  if (intent.canary && !intent.activate) {
    const message =
      'A staged version gets no runs. Leave out "activate", or start its canary when you promote it.';
    throw new DomainError('INVALID_INPUT', message, { field: 'canary' });
  }
  return intent;
}
