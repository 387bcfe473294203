import type { ZodType } from 'zod';
import type { Sql } from '../../platform/database/index.js';
import type { Json } from '../../platform/index.js';
import type { CallFacts, ClaimedRun, NewWait } from '../../runs/index.js';
import type { Answer, MemberRequest } from '../call.js';
import type { Authority } from '../policy/authority.js';
import type { RecordedCall } from '../replay/recording.js';

/** Does the effects of several calls at once, in their order. It touches only the run's own rows, and never refuses. */
export type BulkEffect<Item> = (tx: Sql, runId: string, items: readonly Item[]) => Promise<void>;

/** One call to a member, for which the journal has no answer. */
export interface MemberCall {
  run: ClaimedRun;
  authority: Authority;
  facts: CallFacts;
  /** Set when an earlier attempt journaled the call, and no outcome. */
  recorded?: Pick<RecordedCall, 'facts'>;
  /** The bytes that follow the arguments, for a member that takes a file. */
  content?: MemberRequest['content'];
  /** For `emit`, just before its commit. Gives the position from which the value replaces earlier ones, if any. */
  takePlaceInStream(): number | undefined;
  /**
   * Commits the effect, the call and its answer together, if this attempt still holds the run. A `DomainError` undoes
   * the effect, and is journaled as the answer. After a lost connection the effect is run again, so it uses only `tx`.
   */
  commit: (effect: (tx: Sql) => Promise<Json>) => Promise<Answer>;
  /** The same, but it answers null at once. The commit comes before any later entry's, and before the run ends. */
  commitSoon<Item>(effect: BulkEffect<Item>, item: Item): Promise<Answer>;
  /** Journals the call, and answers with the wait's outcome. If the run is suspended first, a later attempt does. */
  wait(wait: Omit<NewWait, 'call' | 'uses'>): Promise<Answer>;
}

/** Something that the SDK asks of Pawl itself. It needs no snapshot and no grant. */
export interface Member<Args = unknown> {
  /** What does not fit is denied with ARGUMENTS_INVALID. */
  args: ZodType<Args>;
  /** Whether it changes something, so that a replay has to ask for it again. */
  changes: boolean;
  /** A `DomainError` that it throws before it commits is journaled as a denial. */
  answer(args: Args, call: MemberCall): Promise<Answer>;
}

/** Takes the type of the arguments from their schema. */
export const member = <Args>(definition: Member<Args>): Member => definition;

/** An attempt's only way to the members' effects. */
export abstract class Members {
  abstract find(name: string): Member | undefined;
}
