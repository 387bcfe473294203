import { Args, ID, Mutation, Parent, Query, ResolveField, Resolver, Subscription } from '@nestjs/graphql';
import { CurrentCaller, EnvironmentPageArgs, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import {
  abortable,
  doc,
  JsonScalar,
  maybe,
  ResponseRoom,
  Room,
  toPayload,
  yielded,
  type Json,
  type JsonObject,
} from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunPayload, RunType } from '../run.graphql.js';
import { RunsService } from '../runs.service.js';
import { WaitKind } from '../waits/wait.entity.js';
import { ApprovalStatus, type Approval, type ApprovalSummary } from './approval.js';
import { ApprovalConnection, ApprovalsArgs, ApprovalType, QuestionAnswerInput } from './approval.graphql.js';
import { ApprovalsService } from './approvals.service.js';
import { QuestionsService } from './questions.service.js';

@Resolver(() => ApprovalType)
export class ApprovalsResolver {
  constructor(
    private readonly service: ApprovalsService,
    private readonly questions: QuestionsService,
    private readonly runs: RunsService,
  ) {}

  @Query(() => ApprovalType, maybe('An approval by its id. Needs READ or APPROVE.'))
  approval(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID }) id: string,
  ): Promise<Approval | null> {
    return this.service.find(caller, id);
  }

  @Query(() => ApprovalConnection, doc("An environment's approvals, newest first. Needs READ or APPROVE."))
  approvals(@CurrentCaller() caller: Caller, @Args() args: ApprovalsArgs): Promise<Page<ApprovalSummary>> {
    return this.service.listSummaries(caller, args);
  }

  @Mutation(() => RunPayload, doc("Answers an agent's question. It takes effect once. Needs APPROVE."))
  questionAnswer(
    @CurrentCaller() caller: Caller,
    @Args('input') input: QuestionAnswerInput,
  ): Promise<RunPayload> {
    return toPayload(async () => ({ run: await this.questions.answer(caller, input) }));
  }

  @Subscription(
    () => ApprovalConnection,
    yielded('The pending approvals as they stand, and again at each change.'),
  )
  pendingApprovals(
    @CurrentCaller() caller: Caller,
    @Args() args: EnvironmentPageArgs,
  ): AsyncIterable<Page<ApprovalSummary>> {
    return abortable((signal) =>
      this.service.follow(caller, { ...args, status: ApprovalStatus.PENDING }, signal),
    );
  }

  @ResolveField(() => RunType, doc('The run that made the call.'))
  run(@Parent() { runId }: ApprovalSummary): Promise<RunSummary | null> {
    return this.runs.loadSummary(runId);
  }

  @ResolveField(() => JsonScalar, maybe("The call's arguments, as the agent gave them."))
  arguments(@Parent() { id }: ApprovalSummary, @Room() room: ResponseRoom): Promise<JsonObject | null> {
    return this.service.argumentsOf(room, id);
  }

  @ResolveField(() => JsonScalar, maybe('What was sent in place of `arguments`.'))
  editedArguments(@Parent() { id }: ApprovalSummary, @Room() room: ResponseRoom): Promise<JsonObject | null> {
    return this.service.editedArgumentsOf(room, id);
  }

  @ResolveField(() => JsonScalar, maybe("What a question asks for, in the form of an agent's PARAMS."))
  async fields(
    @Parent() { id, kind }: ApprovalSummary,
    @Room() room: ResponseRoom,
  ): Promise<Json | undefined> {
    return kind === WaitKind.QUESTION ? (await this.service.argumentsOf(room, id))?.fields : null;
  }

  @ResolveField(() => JsonScalar, maybe("A question's answer, as the agent got it."))
  answer(@Parent() { id }: ApprovalSummary, @Room() room: ResponseRoom): Promise<JsonObject | null> {
    return this.service.answerOf(room, id);
  }
}

@Resolver(() => RunType)
export class RunApprovalsResolver {
  constructor(private readonly service: ApprovalsService) {}

  @ResolveField(() => [ApprovalType], doc('What it and the runs below it wait for a person to decide.'))
  pendingApprovals(@Parent() run: RunSummary): Promise<ApprovalSummary[]> {
    return this.service.pendingOf(run);
  }
}
