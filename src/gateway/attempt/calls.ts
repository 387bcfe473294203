import { v7 as uuid } from 'uuid';
import type { JsonObject } from '../../platform/index.js';
import {
  ApprovalStatus,
  EntryType,
  WaitKind,
  type CallFacts,
  type CallPlace,
  type DecisionFacts,
  type Gate,
  type RunError,
} from '../../runs/index.js';
import { CallError, type Answer, type CallRequest, type ModelRequest, type OutwardRequest } from '../call.js';
import type { Receiver, Relay } from '../exchange.js';
import { forecastUsd } from '../models/cost/bill.js';
import { evaluate, type Verdict } from '../policy/evaluate.js';
import type { Permit } from '../policy/permit.js';
import { remedyFor } from '../policy/remedy.js';
import { probeOf, type Probe } from '../replay/probe.js';
import type { RecordedCall } from '../replay/recording.js';
import { describeHeaders, journaledArguments } from '../requests/shown.js';
import { editedRequest } from '../requests/write-request.js';
import type { Caller, Seat } from '../turns/seat.js';
import type { AttemptState } from './attempt-state.js';
import type { Principal } from './ledger.js';
import { MemberCalls } from './member-calls.js';
import { repeatOutcome } from './repeat-outcome.js';
import { Sender } from './sender.js';
import { SharedBudget, type Reservation } from './shared-budget.js';
import type { Vigil } from './vigil.js';

/** How long an agent that is past a budget has to say its last words. */
const LAST_WORDS_MS = 1000;

export interface Call<Request = CallRequest> {
  principal: Principal;
  request: Request;
  place: CallPlace;
  relay?: Relay;
  receiver?: Receiver;
  caller?: Caller;
}

/** What is known of a call that has no outcome yet. */
type Known = Omit<RecordedCall, 'firstEntry' | 'outcome'> & {
  firstEntry: Pick<RecordedCall['firstEntry'], 'detail'>;
};

/** The one path of every call: the journal, then the evaluator, then approval, and then out. */
export class Calls {
  private readonly sender: Sender;
  private readonly members: MemberCalls;
  private readonly budget: SharedBudget;

  constructor(
    private readonly state: AttemptState,
    private readonly vigil: Vigil,
  ) {
    this.sender = new Sender(state);
    this.members = new MemberCalls(state, vigil);
    this.budget = new SharedBudget(state);
  }

  /** Gives an answer of any status. Throws `CallError` when there is none, and `Stopped` when the attempt is over. */
  make(call: Call): Promise<Answer> {
    const { ledger, replay, turns } = this.state;
    return this.state.guard(async () => {
      const probe = probeOf(call.request, call.place, call.caller?.strand);
      const recorded = replay.take(probe) ?? (await this.recallLate(probe));
      const number = recorded?.facts.call ?? ledger.nextCallNumber();
      const seat = turns.seatCall(number, call.caller);
      if (recorded?.outcome) return this.repeat(recorded.outcome, seat, call);
      const outcome = this.makeAnew(this.counted(seat, call), probe, number, recorded);
      const [settled] = await Promise.allSettled([outcome]);
      if (settled.status === 'fulfilled' || settled.reason instanceof CallError) await turns.turnOf(seat);
      return outcome;
    });
  }

  get beganUnderFirstRelease(): boolean {
    return this.state.recording.isOfFirstRelease;
  }

  close(): Promise<void> {
    return this.sender.close();
  }

  /** Only when the recorded order is over is it clear that no other caller has a better claim to a recorded call. */
  private async recallLate(probe: Probe): Promise<RecordedCall | undefined> {
    await this.state.turns.awaitPlayback(probe.facts.uses);
    return this.state.replay.takeFromAnyStrand(probe);
  }

  private async repeat(
    outcome: NonNullable<RecordedCall['outcome']>,
    seat: Seat,
    call: Call,
  ): Promise<Answer> {
    const answer = await repeatOutcome(this.state, outcome, seat, call);
    if ('status' in answer) return answer;
    throw outcome.type === EntryType.DENIAL
      ? this.refusal(answer, outcome.detail.remedy)
      : new CallError(answer);
  }

  /** Notes in the order of turns how much of its answer a caller has been given. */
  private counted(seat: Seat, call: Call): Call {
    const count =
      <Part extends { length: number }>(relay: Relay<Part>): Relay<Part> =>
      (headers, chunk, status) => {
        this.state.noteNews();
        this.state.turns.noteSent(seat, chunk.length);
        relay(headers, chunk, status);
      };
    const { relay, receiver } = call;
    return {
      ...call,
      relay: relay && count(relay),
      receiver: receiver && { ...receiver, relay: count(receiver.relay) },
    };
  }

  /** For a call that the journal does not know, or has no outcome of. */
  private async makeAnew(asked: Call, probe: Probe, number: number, recorded?: Known): Promise<Answer> {
    const { ledger, replay, room, turns } = this.state;
    await turns.awaitPlayback();
    const {
      key = probe.facts.key,
      binding,
      prompt,
      anew,
    } = recorded?.facts ?? { anew: replay.noteStranger(probe) };
    const facts: CallFacts = { ...probe.facts, call: number, binding, prompt, anew };
    // A prompt that matched but for its clock times keeps the key that it was recorded under.
    if (prompt) facts.key = key;
    const decided = await this.asDecided(asked, recorded);
    const { request, principal } = decided;
    const pastLimit = recorded ? null : ledger.countCall(request.kind === 'member' ? 'members' : 'calls');
    const refusal = pastLimit
      ? { code: 'BUDGET_EXCEEDED', message: pastLimit }
      : rejectionIn(recorded?.decision?.detail);
    if (refusal) return this.deny(decided, facts, refusal);
    if (request.kind === 'member')
      return this.members.make(request, probe, {
        authority: principal.authority,
        facts,
        recorded,
        caller: asked.caller,
      });
    const call = { ...decided, request };
    if (recorded?.sent && !recorded.facts.idempotent) throw this.outcomeUnknown(facts);

    const check = (): Promise<Permit> => this.check(call, facts);
    const permit = await check();
    const { gate = null, operation = null } = permit.kind === 'tool' ? permit : {};
    facts.idempotent = operation?.idempotent ?? true;
    if (gate || operation?.sideEffects) facts.binding = true;
    if (facts.binding && !recorded && (await replay.holdBack(probe))) await check();
    const upload = request.kind === 'tool' ? (request.written ?? request.edited)?.body : undefined;
    if (upload && !Buffer.isBuffer(upload))
      facts.blob = recorded?.facts.blob ?? (await this.state.keep(upload));
    if (gate && !recorded?.decision) {
      const decision = await this.awaitApproval(call, facts, gate, recorded?.approvalId);
      return this.makeAnew(asked, probe, number, {
        facts,
        firstEntry: { detail: facts },
        sent: false,
        ...recorded,
        decision,
      });
    }

    const forecast = permit.kind === 'model' ? () => forecastUsd(permit, call.request as ModelRequest) : null;
    let release = ledger.reserve(call.principal, forecast);
    let shared: Reservation | null = null;
    try {
      if (!release) {
        await room.until(() => (release = ledger.reserve(call.principal, forecast)) !== null);
        await check();
      }
      shared = forecast && (await this.budget.reserve(forecast));
      if (shared?.refusal) return await this.deny(call, facts, shared.refusal);
      return await this.sender.send({
        ...call,
        authority: call.principal.authority,
        permit,
        facts,
        recheck: check,
        confirm: async () => {
          const verdict = await this.judge(call, await this.state.refresh());
          if (verdict.kind === 'denial') throw this.refusal(verdict);
        },
      });
    } finally {
      release?.();
      room.wake();
      if (shared && !shared.refusal) await shared.release();
    }
  }

  /** What is sent is what the person saw, or wrote. */
  private async asDecided(call: Call, recorded?: Known): Promise<Call> {
    if (!recorded?.decision) return call;
    const { decision, firstEntry } = recorded;
    const args = JSON.parse((await this.state.services.journals.bodyOf(decision)).toString()) as JsonObject;
    const { request } = call;
    if (request.kind !== 'tool' || !request.written) return { ...call, request: { ...request, args } };
    // It has matched the recorded request, so it is the one that was approved.
    if (decision.detail.status !== ApprovalStatus.EDITED) return call;
    return { ...call, request: editedRequest(request, args, (firstEntry.detail as CallFacts).headers) };
  }

  /** A call that may simply go out needs no fresh revocations yet: the commit of its intent brings them. */
  private async check(call: Call<OutwardRequest>, facts: CallFacts): Promise<Permit> {
    const { revoked } = this.state;
    const hoped = revoked && (await this.judge(call, revoked));
    if (hoped && hoped.kind !== 'denial' && !(hoped.kind === 'tool' && hoped.gate)) return hoped;
    const verdict = await this.judge(call, await this.state.refresh());
    return verdict.kind === 'denial' ? this.deny(call, facts, verdict) : verdict;
  }

  private judge({ principal, request }: Call<OutwardRequest>, revoked: readonly string[]): Promise<Verdict> {
    return evaluate(principal.authority, request, { revoked, spent: this.state.ledger.spentBy(principal) });
  }

  private async deny(
    { request, principal }: Call,
    facts: CallFacts,
    { code, message }: RunError,
  ): Promise<never> {
    const error = { code, message };
    const remedy = remedyFor(principal.authority, request, code);
    await this.state.record(
      { type: EntryType.DENIAL, detail: { ...facts, error, remedy } },
      journaledArguments(request),
    );
    throw this.refusal(error, remedy);
  }

  /** Catching this one cannot keep a run going. */
  private refusal(error: RunError, remedy?: string): CallError {
    if (error.code === 'BUDGET_EXCEEDED')
      this.state.lifetime.failSoon(error.code, error.message, LAST_WORDS_MS);
    return Object.assign(new CallError(error), { remedy });
  }

  private outcomeUnknown({ uses, call }: CallFacts): Error {
    return this.state.lifetime.fail(
      'OUTCOME_UNKNOWN',
      `${uses} (call ${call} in the journal) was sent, and its worker stopped before the answer was recorded. ` +
        'It is not idempotent, so it was not sent again. Check with the tool whether it took effect.',
    );
  }

  private async awaitApproval(
    { request, caller }: Call,
    facts: CallFacts,
    gate: Gate,
    known?: string,
  ): Promise<Known['decision']> {
    const id = known ?? uuid();
    if (!known)
      await this.state.record(
        { type: EntryType.APPROVAL, detail: { ...facts, approvalId: id } },
        journaledArguments(request),
      );
    const description = gate.description + describeHeaders(request);
    const { call, uses } = facts;
    const heard = await this.vigil.keep(
      { ...gate, description, id, kind: WaitKind.APPROVAL, call, uses, arguments: request.args },
      caller,
    );
    if (heard?.type === EntryType.DECISION) return heard;
    throw this.state.lifetime.stop();
  }
}

function rejectionIn(decision: DecisionFacts | undefined): RunError | null {
  if (decision?.status !== ApprovalStatus.REJECTED && decision?.status !== ApprovalStatus.EXPIRED)
    return null;
  const { uses, status, decidedBy, comment } = decision;
  const message =
    status === ApprovalStatus.EXPIRED
      ? `Nobody approved ${uses} in time.`
      : `${uses} was rejected by ${decidedBy}${comment ? `: ${comment}` : '.'}`;
  return { code: 'APPROVAL_REJECTED', message };
}
