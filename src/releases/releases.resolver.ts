import { Args, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import {
  ApiKeysService,
  authorize,
  canSee,
  CurrentCaller,
  Disconnected,
  Scope,
  type Caller,
} from '../access/index.js';
import { AgentPayload, AgentsService } from '../agents/index.js';
import { doc, hasCode, RequestError, toPayload } from '../platform/index.js';
import type { LockedPackage } from '../runtimes/index.js';
import { LifecycleService, RedeployError, VersionType, type Version } from '../versions/index.js';
import { PromotionsService } from './promotions.service.js';
import {
  AgentArchiveInput,
  AgentDeployInput,
  AgentPromoteFromInput,
  AgentPromoteInput,
  AgentRestoreInput,
  AgentRollbackInput,
  AgentSaveInput,
  BuildCancelInput,
  CanaryWithdrawInput,
  DeployPayload,
  LockedPackageType,
} from './release.graphql.js';
import { ReleasesService, type Deployment } from './releases.service.js';
import { RevokedPackages } from './revoked-packages.js';

@Resolver(() => VersionType)
export class ReleasesResolver {
  constructor(
    private readonly service: ReleasesService,
    private readonly agents: AgentsService,
    private readonly lifecycle: LifecycleService,
    private readonly revoked: RevokedPackages,
    private readonly promotions: PromotionsService,
    private readonly keys: ApiKeysService,
  ) {}

  @Mutation(() => DeployPayload, doc('The single-file save. The flag chooses its path. Needs DEPLOY.'))
  agentSave(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentSaveInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<DeployPayload> {
    return this.report(this.service.save(caller, input, signal));
  }

  @Mutation(() => DeployPayload, doc('Validates, builds and activates a new version. Needs DEPLOY.'))
  agentDeploy(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentDeployInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<DeployPayload> {
    return this.report(this.service.deploy(caller, input, signal));
  }

  @Mutation(
    () => DeployPayload,
    doc('Serves a built version again. No build in flight can undo it. Needs DEPLOY.'),
  )
  agentRollback(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentRollbackInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<DeployPayload> {
    return this.report(this.service.rollBack(caller, input, signal));
  }

  @Mutation(
    () => DeployPayload,
    doc('Serves a READY version or the candidate, or starts a canary. Forward only. Needs DEPLOY.'),
  )
  agentPromote(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentPromoteInput,
  ): Promise<DeployPayload> {
    return this.report(this.service.promote(caller, input));
  }

  @Mutation(
    () => DeployPayload,
    doc(
      "Serves the files, lock and image of another environment's version, as a new version here. Needs DEPLOY here, and READ or DEPLOY there.",
    ),
  )
  async agentPromoteFrom(
    @CurrentCaller() caller: Caller,
    @Args('input') { fromKey, ...input }: AgentPromoteFromInput,
    @Disconnected() signal?: AbortSignal,
  ): Promise<DeployPayload> {
    authorize(caller, Scope.DEPLOY, input.environment);
    const reader = await this.readerOf(input.from, fromKey, caller);
    return this.report(this.promotions.promoteFrom(caller, input, { reader, signal }));
  }

  @Mutation(
    () => DeployPayload,
    doc('Ends the canary, and leaves every run to the active version. Needs DEPLOY.'),
  )
  canaryWithdraw(
    @CurrentCaller() caller: Caller,
    @Args('input') input: CanaryWithdrawInput,
  ): Promise<DeployPayload> {
    return this.report(this.service.withdrawCanary(caller, input));
  }

  @Mutation(() => DeployPayload, doc('Ends a build. Its version fails, and never goes live. Needs DEPLOY.'))
  buildCancel(
    @CurrentCaller() caller: Caller,
    @Args('input') input: BuildCancelInput,
  ): Promise<DeployPayload> {
    return this.report(this.service.cancelBuild(caller, input));
  }

  @Mutation(
    () => AgentPayload,
    doc('Stops an agent from taking saves and new runs, and keeps its history. Needs DEPLOY.'),
  )
  agentArchive(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentArchiveInput,
  ): Promise<AgentPayload> {
    return toPayload(async () => ({ agent: await this.service.setArchived(caller, input, true) }));
  }

  @Mutation(
    () => AgentPayload,
    doc('Brings an archived agent back, on the version that it served. Needs DEPLOY.'),
  )
  agentRestore(
    @CurrentCaller() caller: Caller,
    @Args('input') input: AgentRestoreInput,
  ): Promise<AgentPayload> {
    return toPayload(async () => ({ agent: await this.service.setArchived(caller, input, false) }));
  }

  @ResolveField(() => [LockedPackageType], doc('What its requirements resolved to.'))
  async packages(@Parent() version: Version): Promise<LockedPackage[]> {
    return (await this.lifecycle.lockOf(version.id))?.packages ?? [];
  }

  @ResolveField(() => [LockedPackageType], doc('Those of its packages that have since been revoked.'))
  revokedPackages(@Parent() version: Version): Promise<LockedPackage[]> {
    return this.revoked.heldBy(version);
  }

  /** A bad second key is not UNAUTHENTICATED, which would tell a client that its own key is bad. */
  private async readerOf(from: string, key: string | null | undefined, caller: Caller): Promise<Caller> {
    try {
      const reader = key ? await this.keys.authenticate(key) : caller;
      if (canSee(reader, from)) return reader;
    } catch (error) {
      if (!hasCode(error, 'UNAUTHENTICATED')) throw error;
    }
    throw new RequestError(
      'FORBIDDEN',
      `This also needs a live key of "${from}". Give it as fromKey, or to the pawl command as PAWL_FROM_KEY.`,
    );
  }

  /** A failed deploy still shows its version, and the agent that goes on serving. */
  private async report(work: Promise<Deployment>): Promise<DeployPayload> {
    const withFailure = work.catch(async (error: unknown) => {
      if (!(error instanceof RedeployError && error.version)) throw error;
      return {
        agent: await this.agents.load(error.version.agentId),
        version: error.version,
        userErrors: error.faults,
      };
    });
    return { activated: false, warnings: [], ...(await toPayload(() => withFailure)) };
  }
}
