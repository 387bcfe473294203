import { Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { AgentType, type Agent } from '../../agents/index.js';
import { bulky, doc, maybe } from '../../platform/index.js';
import {
  VersionsService,
  VersionStatus,
  VersionType,
  type CanaryEvidence,
  type Version,
} from '../../versions/index.js';
import { CanaryEvidenceType, CanaryState, CanaryType } from './canary.graphql.js';
import { CanaryJudge } from './judge.js';

type Canary = CanaryType & { version: Version; baselineId: string };

function canaryOf(version: Version | null): Canary | null {
  if (!version?.canary) return null;
  const { verdict, startedAt, ...plan } = version.canary;
  const undecided = version.status === VersionStatus.CANARY ? CanaryState.RUNNING : CanaryState.ENDED;
  return {
    ...plan,
    version,
    state: verdict ? CanaryState[verdict.state] : undecided,
    reason: verdict?.reason ?? null,
    startedAt: new Date(startedAt),
    endedAt: verdict ? new Date(verdict.decidedAt) : null,
  };
}

@Resolver(() => CanaryType)
export class CanariesResolver {
  constructor(
    private readonly versions: VersionsService,
    private readonly judge: CanaryJudge,
  ) {}

  @ResolveField(() => VersionType, doc('The candidate.'))
  version(@Parent() { version }: Canary): Version {
    return version;
  }

  @ResolveField(() => VersionType, doc('The version that it is compared with.'))
  baseline(@Parent() { baselineId }: Canary): Promise<Version | null> {
    return this.versions.load(baselineId);
  }

  @ResolveField(() => CanaryEvidenceType, {
    ...bulky("The numbers as they stand, or the verdict's. Null if it ended with none."),
    nullable: true,
  })
  async evidence(@Parent() { state, version }: Canary): Promise<CanaryEvidence | undefined> {
    return state === CanaryState.RUNNING ? this.judge.evidenceOn(version) : version.canary?.verdict?.evidence;
  }
}

@Resolver(() => VersionType)
export class VersionCanaryResolver {
  @ResolveField(() => CanaryType, maybe('Its canary, if it has had one.'))
  canary(@Parent() version: Version): Canary | null {
    return canaryOf(version);
  }
}

@Resolver(() => AgentType)
export class AgentCanaryResolver {
  constructor(private readonly versions: VersionsService) {}

  @ResolveField(() => CanaryType, maybe('The canary that is running.'))
  async canary(@Parent() { canaryVersionId }: Agent): Promise<Canary | null> {
    return canaryVersionId === null ? null : canaryOf(await this.versions.load(canaryVersionId));
  }

  @ResolveField(() => CanaryType, maybe('The canary that started last, whatever became of it.'))
  async latestCanary(@Parent() agent: Agent): Promise<Canary | null> {
    return canaryOf(await this.versions.loadLatestCanary(agent.id));
  }
}
