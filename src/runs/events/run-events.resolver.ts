import {
  Args,
  Field,
  ID,
  Int,
  ObjectType,
  Parent,
  ResolveField,
  Resolver,
  Subscription,
} from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import {
  abortable,
  connectionOf,
  doc,
  InTurn,
  JsonScalar,
  maybe,
  PageArgs,
  yielded,
} from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunType } from '../run.graphql.js';
import { RunsService } from '../runs.service.js';
import type { RunEvent } from './run-event.entity.js';
import { RunEventsService } from './run-events.service.js';
import { StreamTokens } from './stream-tokens.js';

@ObjectType('RunEvent', doc('A value that a run has emitted.'))
class RunEventType {
  @Field(() => Int, doc('Its place in the stream, from 1. Pass it as `after` to go on from here.'))
  position!: number;

  @Field(() => JsonScalar, maybe('The value.')) value!: unknown;
  @Field(
    () => Int,
    maybe(
      'Set when an answer that was streaming was lost, and came again in other words. Drop the earlier values from this position on.',
    ),
  )
  replacesFrom!: number | null;
}

const RunEventConnection = connectionOf(RunEventType, 'RunEvent');

@Resolver(() => RunType)
export class RunEventsResolver {
  constructor(
    private readonly service: RunEventsService,
    private readonly runs: RunsService,
    private readonly tokens: StreamTokens,
  ) {}

  @ResolveField(
    () => String,
    doc(
      'Where a browser can read what it emits, with no key. The path holds a token, which lasts a day, and opens nothing else.',
    ),
  )
  streamPath(@CurrentCaller() caller: Caller, @Parent() run: RunSummary): string {
    return this.tokens.pathFor(caller, run);
  }

  @ResolveField(() => RunEventConnection, doc('What it has emitted, oldest first. A cursor is a position.'))
  @InTurn()
  events(@Parent() run: RunSummary, @Args() page: PageArgs): Promise<Page<RunEvent>> {
    return this.service.pageOf(run, page);
  }

  @Subscription(
    () => RunEventType,
    yielded('Each value that a run emits, once and in order. It ends with the run.'),
  )
  async runEvents(
    @CurrentCaller() caller: Caller,
    @Args('id', { type: () => ID }) id: string,
    @Args('after', { type: () => Int, nullable: true }) after?: number | null,
  ): Promise<AsyncIterable<RunEvent>> {
    const run = await this.runs.getSummary(caller, id);
    return abortable((signal) => this.service.follow(run, after ?? 0, signal));
  }
}
