import { Args, Field, ObjectType, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, InEnvironment, type Caller } from '../../access/index.js';
import { bulky, doc, JsonScalar, maybe, type Json } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunType } from '../run.graphql.js';
import { RunsService } from '../runs.service.js';
import { ChildRunsService, MAX_LISTED_CHILDREN } from './child-runs.service.js';
import { WorkflowsService, type NamedWorkflow } from './workflows.service.js';

@ObjectType('WorkflowStep', doc('One step of a workflow.'))
class StepType {
  @Field(() => String, doc('Unique in its workflow.')) id!: string;
  @Field(() => String, maybe('The call that it makes, such as "tool.crm.lookup".')) uses?: string;
  @Field(() => String, maybe('The model loop or code agent that it runs.')) agent?: string;
}

@ObjectType('Workflow', doc('Steps that run in order, as a snapshot defines them.'))
class WorkflowType {
  @Field(() => String, doc('Unique in its snapshot.')) name!: string;
  @Field(() => String, maybe('What it is for.')) description?: string;
  @Field(() => JsonScalar, maybe('The JSON Schema of its params.')) inputSchema!: Json;
  @Field(() => [StepType], doc('In the order that they run.')) steps!: StepType[];
}

@Resolver(() => RunType)
export class WorkflowsResolver {
  constructor(
    private readonly service: WorkflowsService,
    private readonly runs: RunsService,
    private readonly childRuns: ChildRunsService,
  ) {}

  @Query(() => [WorkflowType], bulky("The workflows of an environment's current snapshot, by name."))
  workflows(
    @CurrentCaller() caller: Caller,
    @Args() { environment }: InEnvironment,
  ): Promise<NamedWorkflow[]> {
    return this.service.list(caller, environment);
  }

  @ResolveField(
    () => [StepType],
    bulky("For a workflow's run, all the steps that its snapshot gives it. Needs READ."),
  )
  steps(@CurrentCaller() caller: Caller, @Parent() run: RunSummary): Promise<NamedWorkflow['steps']> {
    return this.service.stepsOf(caller, run);
  }

  @ResolveField(() => RunType, maybe('The run that started it.'))
  async parent(@Parent() { parentId }: RunSummary): Promise<RunSummary | null> {
    return parentId === null ? null : this.runs.loadSummary(parentId);
  }

  @ResolveField(() => [RunType], {
    description: `The runs that it has started, in order: the first ${MAX_LISTED_CHILDREN}. \`runs(parentId:)\` pages through all.`,
    complexity: ({ childComplexity }) => 1 + 10 * childComplexity,
  })
  children(@Parent() run: RunSummary): Promise<RunSummary[]> {
    return this.childRuns.list(run.id);
  }
}
