import { Args, Float, Int, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { bulky, doc, InTurn, maybe, PageArgs } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunType } from '../run.graphql.js';
import { AuditService, type AuditEntry } from './audit.service.js';
import { JournalBodyArgs, JournalEntryConnection, JournalEntryType } from './journal.graphql.js';
import { OUTLINE_BODY_BYTES, OUTLINE_ENTRIES } from './outline.store.js';

@Resolver(() => RunType)
export class RunJournalResolver {
  constructor(private readonly audit: AuditService) {}

  @ResolveField(
    () => Float,
    doc('What its model calls have cost, in US dollars, with those of the runs below it.'),
  )
  costUsd(@Parent() run: RunSummary): Promise<number> {
    return this.audit.costOf(run);
  }

  @ResolveField(() => JournalEntryConnection, doc('Its calls and decisions, oldest first. Needs READ.'))
  journal(
    @CurrentCaller() caller: Caller,
    @Parent() run: RunSummary,
    @Args() page: PageArgs,
  ): Promise<Page<AuditEntry>> {
    return this.audit.entries(caller, run, page);
  }

  @ResolveField(() => [JournalEntryType], {
    description: `For a timeline: the ${OUTLINE_ENTRIES} entries after a position, with no headers, and ${OUTLINE_BODY_BYTES} bytes of each body. Needs READ.`,
    complexity: ({ childComplexity }) => 200 * childComplexity,
  })
  @InTurn()
  journalOutline(
    @CurrentCaller() caller: Caller,
    @Parent() run: RunSummary,
    @Args('after', { type: () => Int, nullable: true }) after?: number | null,
  ): Promise<AuditEntry[]> {
    return this.audit.outline(caller, run, after ?? 0);
  }

  @ResolveField(() => String, { ...bulky("One journal entry's whole body. Needs READ."), nullable: true })
  @InTurn()
  async journalBody(
    @CurrentCaller() caller: Caller,
    @Parent() run: RunSummary,
    @Args() { position, base64 }: JournalBodyArgs,
  ): Promise<string | undefined> {
    return (await this.audit.body(caller, run, position))?.toString(base64 ? 'base64' : 'utf8');
  }

  @ResolveField(() => String, {
    ...bulky("Checks the journal's chain, and says what is wrong. Null when it is intact. Needs READ."),
    nullable: true,
  })
  @InTurn()
  journalFault(@CurrentCaller() caller: Caller, @Parent() run: RunSummary): Promise<string | null> {
    return this.audit.findFault(caller, run);
  }
}

@Resolver(() => JournalEntryType)
export class JournalEntryResolver {
  @ResolveField(() => Int, maybe('The number of the call, which all of its entries share. A step has none.'))
  call(@Parent() { detail }: AuditEntry): number | null {
    return 'call' in detail ? detail.call : null;
  }

  @ResolveField(() => String, doc('Such as `tool.shop.refund`, `model.openai/gpt-5` or `step.draft`.'))
  uses(@Parent() { detail }: AuditEntry): string {
    return 'uses' in detail ? detail.uses : `step.${detail.step}`;
  }
}
