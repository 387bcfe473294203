import { Args, Mutation, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import { doc, maybe, toPayload } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunPayload, RunType } from '../run.graphql.js';
import { RunsService } from '../runs.service.js';
import { RunSignalsService } from './run-signals.service.js';
import { isForPeople, WaitKind } from './wait.entity.js';
import { RunSignalInput, WaitType } from './wait.graphql.js';
import type { WaitBrief } from './wait.store.js';
import { Waits } from './waits.js';

@Resolver(() => RunType)
export class RunWaitsResolver {
  constructor(
    private readonly service: Waits,
    private readonly signals: RunSignalsService,
  ) {}

  @Mutation(
    () => RunPayload,
    doc('Sends a signal to a run. One that comes before its `wait` is kept. Needs RUN.'),
  )
  runSignal(@CurrentCaller() caller: Caller, @Args('input') input: RunSignalInput): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.signals.send(caller, input) }));
  }

  @ResolveField(() => [WaitType], {
    description: 'What it is waiting for, oldest first. The first of them to be settled wakes it.',
    complexity: ({ childComplexity }) => 1 + 10 * childComplexity,
  })
  waits(@Parent() run: RunSummary): Promise<WaitBrief[]> {
    return this.service.pendingOf(run);
  }
}

@Resolver(() => WaitType)
export class WaitsResolver {
  constructor(private readonly runs: RunsService) {}

  @ResolveField(() => String, maybe("The signal's name."))
  signal(@Parent() { kind, subject }: WaitBrief): string | null {
    return kind === WaitKind.SIGNAL ? subject : null;
  }

  @ResolveField(() => String, maybe('The question, or what the policy says of the call that needs approval.'))
  description(@Parent() wait: WaitBrief): string | null {
    return isForPeople(wait) ? wait.description : null;
  }

  @ResolveField(() => RunType, maybe('The child whose result it waits for.'))
  async child(@Parent() { kind, subject }: WaitBrief): Promise<RunSummary | null> {
    return kind === WaitKind.CHILD && subject ? this.runs.loadSummary(subject) : null;
  }
}
