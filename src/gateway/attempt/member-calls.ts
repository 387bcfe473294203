import type { Sql } from '../../platform/database/index.js';
import { DomainError, MIB, type Json } from '../../platform/index.js';
import {
  EntryType,
  type CallFacts,
  type Draft,
  type Effect,
  type NewWait,
  type RunError,
} from '../../runs/index.js';
import { CallError, callError, jsonAnswer, type Answer, type MemberRequest } from '../call.js';
import type { BulkEffect, MemberCall } from '../members/member.js';
import type { Probe } from '../replay/probe.js';
import type { Caller } from '../turns/seat.js';
import type { AttemptState } from './attempt-state.js';
import type { Vigil } from './vigil.js';

/** Of the calls that share one commit. The guest is held up only when they come to more. */
const MAX_BULK = { calls: 200, bytes: MIB };
/** Each holds one of the guest's connections. */
const MAX_OPEN_WAITS = 500;
const NULL = jsonAnswer(null);
const NO_BODY = Buffer.alloc(0);

type Asked = Pick<MemberCall, 'authority' | 'facts' | 'recorded'> & { caller?: Caller };
type Outcome = { answer: Answer; error?: undefined } | { answer?: undefined; error: RunError };

/** Calls that have been answered, and wait for their commit. */
interface Bulk {
  of: BulkEffect<never>;
  items: unknown[];
  drafts: Draft[];
  bytes: number;
  effect: Effect;
}

/** Makes new calls to the SDK's own members. Their effects are in the database, so none has an unknown outcome. */
export class MemberCalls {
  private bulk?: Bulk;
  private bulkWritten: Promise<unknown> = Promise.resolve();

  private openWaits = 0;

  constructor(
    private readonly state: AttemptState,
    private readonly vigil: Vigil,
  ) {}

  async make(request: MemberRequest, probe: Probe, asked: Asked): Promise<Answer> {
    const { run, replay, services } = this.state;
    const { facts, recorded } = asked;
    const body = Buffer.from(JSON.stringify(request.args));
    const deny = async (code: string, message: string): Promise<never> => {
      const error = { code, message };
      await this.state.record({ type: EntryType.DENIAL, detail: { ...facts, error } }, body);
      throw new CallError(error);
    };

    const member = services.members.find(request.member);
    if (!member) return deny('NOT_IN_MANIFEST', `The SDK has no member "${request.member.slice(0, 100)}".`);
    const { data: args, error } = member.args.safeParse(request.args);
    const fault =
      request.fault ?? error?.issues.map((each) => `${each.path.join('.')}: ${each.message}`).join(' ');
    if (fault) return deny('ARGUMENTS_INVALID', `${request.member}: ${fault}`);

    facts.idempotent = true;
    if (member.changes) facts.binding = true;
    if (facts.binding && !recorded) await replay.holdBack(probe);
    let isJournaled = false;
    const intent = (): Draft => {
      this.state.lifetime.stopSignal.throwIfAborted();
      isJournaled = true;
      return this.state.draft({ type: EntryType.CALL, detail: facts }, body);
    };
    try {
      return await member.answer(args, {
        ...asked,
        run,
        content: request.content,
        takePlaceInStream: () => this.takePlaceInStream(facts),
        commit: (effect) => this.commit(facts, intent(), effect),
        commitSoon: (effect, item) => this.commitSoon(facts, intent(), effect, item),
        wait: (wait) => this.wait(asked, intent, wait),
      });
    } catch (thrown) {
      if (isJournaled || thrown instanceof CallError || !(thrown instanceof DomainError)) throw thrown;
      return deny(thrown.code, thrown.message);
    }
  }

  private takePlaceInStream(facts: CallFacts): number | undefined {
    const { turns, replay } = this.state;
    if (turns.streamingCalls.length > 0) facts.amid = turns.streamingCalls;
    return (facts.replacesFrom = replay.retractProvisional());
  }

  private async wait(
    { facts, recorded, caller }: Asked,
    intent: () => Draft,
    wait: Omit<NewWait, 'call' | 'uses'>,
  ): Promise<Answer> {
    if (!recorded && this.openWaits >= MAX_OPEN_WAITS)
      throw new DomainError('LIMIT_EXCEEDED', `A run can wait for ${MAX_OPEN_WAITS} things at a time.`);
    this.openWaits++;
    try {
      if (!recorded) await this.state.append(intent());
      const heard = await this.vigil.keep({ ...wait, call: facts.call, uses: facts.uses }, caller);
      if (heard?.type !== EntryType.RESULT) throw callError('CONNECTION_LOST', 'Its caller has hung up.');
      if (heard.detail.error) throw new CallError(heard.detail.error);
      return { ...NULL, body: heard.body ?? NULL.body };
    } finally {
      this.openWaits--;
    }
  }

  private async commit(facts: CallFacts, intent: Draft, effect: (tx: Sql) => Promise<Json>): Promise<Answer> {
    let outcome: Outcome = { answer: NULL };
    await this.state.commit(async (tx) => {
      outcome = await outcomeOf(tx, effect);
      return [intent, this.resultOf(facts, outcome)];
    });
    const { answer, error } = outcome as Outcome;
    if (error) throw new CallError(error);
    return answer;
  }

  private async commitSoon<Item>(
    facts: CallFacts,
    intent: Draft,
    effect: BulkEffect<Item>,
    item: Item,
  ): Promise<Answer> {
    const { state } = this;
    const open = this.bulk?.of === effect && state.isLastEffect(this.bulk.effect) ? this.bulk : undefined;
    const bulk = open ?? this.newBulk(effect);
    bulk.items.push(item);
    bulk.drafts.push(intent, this.resultOf(facts, { answer: NULL }));
    bulk.bytes += intent.body.length;
    // A failure ends the attempt, and the next one makes these calls again.
    if (!open) this.bulkWritten = state.watchOver(state.commit(bulk.effect));
    this.bulk = bulk.items.length < MAX_BULK.calls && bulk.bytes < MAX_BULK.bytes ? bulk : undefined;
    if (!this.bulk) await this.bulkWritten;
    return NULL;
  }

  private newBulk<Item>(of: BulkEffect<Item>): Bulk {
    const [items, drafts]: [Item[], Draft[]] = [[], []];
    const effect: Effect = (tx) => of(tx, this.state.run.id, items).then(() => drafts);
    return { of, items, drafts, bytes: 0, effect };
  }

  private resultOf({ call, uses }: CallFacts, { answer, error }: Outcome): Draft {
    const detail = { call, uses, status: answer?.status, error, durationMs: 0 };
    return this.state.draft({ type: EntryType.RESULT, detail }, answer?.body ?? NO_BODY);
  }
}

async function outcomeOf(tx: Sql, effect: (tx: Sql) => Promise<Json>): Promise<Outcome> {
  await tx.execute('savepoint effect');
  try {
    return { answer: jsonAnswer(await effect(tx)) };
  } catch (error) {
    if (!(error instanceof DomainError)) throw error;
    await tx.execute('rollback to effect');
    return { error: { code: error.code, message: error.message } };
  }
}
