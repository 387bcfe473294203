import { Args, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { ApiKeyType, CurrentCaller, type Caller } from '../access/index.js';
import type { Page } from '../platform/database/index.js';
import { doc, maybe, PageArgs, toPayload } from '../platform/index.js';
import { RunsService, RunType, type RunSummary } from '../runs/index.js';
import type { Firing } from './firing.entity.js';
import { FiringsService } from './firings.service.js';
import { Sponsors } from './sponsors.js';
import type { Trigger } from './trigger.entity.js';
import {
  FiringConnection,
  FiringType,
  TriggerDeleteInput,
  TriggerPauseInput,
  TriggerPayload,
  TriggerType,
} from './trigger.graphql.js';
import { TriggersService } from './triggers.service.js';

@Resolver(() => TriggerType)
export class TriggersResolver {
  constructor(
    private readonly service: TriggersService,
    private readonly history: FiringsService,
    private readonly sponsors: Sponsors,
  ) {}

  @Mutation(() => TriggerPayload, doc('Pauses or resumes a schedule or a webhook. Needs RUN.'))
  triggerPause(
    @CurrentCaller() caller: Caller,
    @Args('input') input: TriggerPauseInput,
  ): Promise<TriggerPayload> {
    return toPayload(async () => ({ trigger: await this.service.pause(caller, input) }));
  }

  @Mutation(() => TriggerPayload, doc('Deletes a schedule or a webhook. Its runs stay. Needs RUN.'))
  triggerDelete(
    @CurrentCaller() caller: Caller,
    @Args('input') input: TriggerDeleteInput,
  ): Promise<TriggerPayload> {
    return toPayload(async () => ({ trigger: await this.service.delete(caller, input) }));
  }

  @ResolveField(
    () => Boolean,
    doc('While true, it starts nothing: it was paused, or a key that set it is revoked.'),
  )
  async paused(@Parent() trigger: Trigger): Promise<boolean> {
    return trigger.paused || this.sponsors.anyRevoked(trigger);
  }

  @ResolveField(() => FiringType, maybe('Its newest firing.'))
  lastFiring(@Parent() { id }: Trigger): Promise<Firing | null> {
    return this.history.loadLast(id);
  }

  @ResolveField(() => FiringConnection, doc('Newest first. Needs READ.'))
  firings(
    @CurrentCaller() caller: Caller,
    @Parent() trigger: Trigger,
    @Args() page: PageArgs,
  ): Promise<Page<Firing>> {
    return this.history.list(caller, trigger, page);
  }
}

@Resolver(() => ApiKeyType)
export class KeyTriggersResolver {
  constructor(private readonly sponsors: Sponsors) {}

  @ResolveField(() => [String], doc('What it has set, and its revocation stops, such as `schedule:morning`.'))
  triggers(@Parent() { id }: ApiKeyType): Promise<string[]> {
    return this.sponsors.labelsOf(id);
  }
}

@Resolver(() => FiringType)
export class FiringsResolver {
  constructor(private readonly runs: RunsService) {}

  @ResolveField(() => RunType, maybe('The run that it started.'))
  async run(@Parent() { runId }: Firing): Promise<RunSummary | null> {
    return runId === null ? null : this.runs.loadSummary(runId);
  }
}
