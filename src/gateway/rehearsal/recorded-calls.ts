import { EntryType, type JournalBlobs, type Journals } from '../../runs/index.js';
import type { Call } from '../attempt/calls.js';
import type { Lifetime } from '../attempt/lifetime.js';
import { WaitingRoom } from '../attempt/waiting-room.js';
import { CallError, callError, type Answer, type ModelRequest } from '../call.js';
import type { Relay } from '../exchange.js';
import { evaluate, type Verdict } from '../policy/evaluate.js';
import { UNHINDERED } from '../policy/evaluate-journaled.js';
import type { Authority } from '../policy/authority.js';
import type { ModelPermit } from '../policy/permit.js';
import { probeOf } from '../replay/probe.js';
import type { RecordedCall, Recording } from '../replay/recording.js';
import { Replay } from '../replay/replay.js';
import { journaledArguments } from '../requests/shown.js';
import { showCall, type Performance, type ShownCall } from './performance.js';
import type { Prompter } from './prompter.js';
import { ScratchState } from './scratch-state.js';

const MAX_LISTED = 20;
/** A call may have been moved into a step, or out of one. So many other steps are tried for it. */
const MAX_OTHER_STEPS = 20;
/** How long a guest may go on after a new call that the scratch state has answered. */
const WINDING_UP_MS = 3000;

/** Asks a real model, or says why it did not. */
export type LiveModel = (
  asked: { authority: Authority; permit: ModelPermit; request: ModelRequest; relay?: Relay },
  signal: AbortSignal,
) => Promise<{ answer: Answer; costUsd: number } | { refusal: string }>;

/** All that a rehearsal can reach. Only `liveModel` leads outside, and it takes nothing but a model's permit. */
export interface Sources {
  journals: Pick<Journals, 'bodyOf'>;
  blobs: Pick<JournalBlobs, 'read'>;
  /** Whether this member of the SDK changes something. */
  changes(member: string): boolean;
  liveModel?: LiveModel;
}

type Tally = Omit<Performance, 'ending' | 'skippedMs' | 'hasLooped' | 'isPastTheEnd'>;

/** Answers calls from another run's journal, and stops at the first that it has no answer to. */
export class RecordedCalls {
  private readonly tally: Tally = { answers: 0, leftOut: [], denials: [], liveCalls: 0, costUsd: 0 };
  private readonly replay: Replay;
  private readonly unasked: Set<RecordedCall>;
  private readonly total: number;
  private readonly scratch = new ScratchState();
  private windingUp?: NodeJS.Timeout;

  constructor(
    recording: Recording,
    private readonly prompter: Prompter,
    private readonly lifetime: Lifetime,
    private readonly sources: Sources,
  ) {
    this.replay = new Replay(recording, new WaitingRoom(lifetime.stopSignal), 0);
    this.unasked = new Set(
      [...recording.calls.values()].filter((call) => !recording.emissions.replaced.has(call)),
    );
    this.total = this.unasked.size;
  }

  async make(call: Call): Promise<Answer> {
    if (this.windingUp) return this.windUp(call);
    const recorded = this.take(call);
    const verdict = await this.judge(call, recorded);
    if (!recorded) return this.makeAnew(call, verdict);
    if (!(await this.prompter.turnOf(recorded, call.caller)))
      throw callError('CONNECTION_LOST', 'Its caller has hung up.');
    this.lifetime.stopSignal.throwIfAborted();
    if (!recorded.outcome) throw this.stopAt(call, false);
    this.scratch.noteRecorded(call.request);
    return this.repeat(recorded.outcome, call);
  }

  /** Once the guest has ended. A failure of its own counts for more than the writes that it made on its way out. */
  async report(hasFailed: boolean): Promise<Tally & Pick<Performance, 'isPastTheEnd'>> {
    clearTimeout(this.windingUp);
    if (hasFailed && this.scratch.isSound) this.tally.stop = undefined;
    const { stop, answers } = this.tally;
    const show = async ({ facts, firstEntry }: RecordedCall): Promise<ShownCall> =>
      showCall(facts.uses, await this.sources.journals.bodyOf(firstEntry));
    const unasked = [...this.unasked];
    const nearest = stop && unasked.find(({ facts }) => facts.uses === stop.uses);
    const leftOut = unasked.filter(({ facts }) => facts.binding).slice(0, MAX_LISTED);
    return {
      ...this.tally,
      isPastTheEnd: stop !== undefined && answers === this.total,
      leftOut: await Promise.all(leftOut.map(show)),
      nearest: nearest && (await show(nearest)),
    };
  }

  private take({ request, place, caller }: Call): RecordedCall | undefined {
    const takeIn = (step?: string): RecordedCall | undefined => {
      const probe = probeOf(request, { ...place, step }, caller?.strand);
      return this.replay.take(probe) ?? this.replay.takeFromAnyStrand(probe);
    };
    let recorded = takeIn(place.step);
    for (const step of recorded ? [] : this.stepsWith(probeOf(request, place).facts.uses))
      recorded ??= takeIn(step);
    if (recorded) this.unasked.delete(recorded);
    return recorded;
  }

  private stepsWith(uses: string): (string | undefined)[] {
    const alike = [...this.unasked].filter(({ facts }) => facts.uses === uses);
    return [...new Set(alike.map(({ facts }) => facts.step))].slice(0, MAX_OTHER_STEPS);
  }

  private async judge({ principal, request }: Call, recorded?: RecordedCall): Promise<Verdict | null> {
    if (request.kind === 'member') return null;
    const verdict = await evaluate(principal.authority, request, UNHINDERED);
    if (verdict.kind !== 'denial' || recorded?.outcome?.type === EntryType.DENIAL) return verdict;
    const { denials } = this.tally;
    const { uses } = probeOf(request, {}).facts;
    if (denials.length < MAX_LISTED && !denials.some((each) => each.uses === uses))
      denials.push({ uses, code: verdict.code, message: verdict.message });
    return verdict;
  }

  private async repeat(
    outcome: NonNullable<RecordedCall['outcome']>,
    { relay, receiver }: Call,
  ): Promise<Answer> {
    const { journals, blobs } = this.sources;
    this.tally.answers++;
    if (outcome.type === EntryType.DENIAL) {
      const { error, remedy } = outcome.detail;
      if (error.code === 'BUDGET_EXCEEDED') throw this.lifetime.fail(error.code, error.message);
      throw Object.assign(new CallError(error), { remedy });
    }
    const { status = 0, headers = {}, blob, error, costUsd = 0 } = outcome.detail;
    this.tally.costUsd += costUsd;
    const body = await journals.bodyOf(outcome);
    const large = blob && receiver?.newSpool();
    if (large) await large.fill(blobs.read(blob));
    if (!error) return { status, headers, body, large };
    // The answer broke off after its start.
    if (status > 0 && receiver) receiver.relay(headers, large?.subarray(0) ?? body, status);
    else if (status > 0) relay?.(headers, body, status);
    throw new CallError(error);
  }

  private async makeAnew(call: Call, verdict: Verdict | null): Promise<Answer> {
    const { request, principal, relay } = call;
    const { liveModel } = this.sources;
    if (request.kind === 'member') {
      this.noteStop(call, this.sources.changes(request.member));
      this.windingUp ??= setTimeout(this.lifetime.stop, WINDING_UP_MS);
      return this.windUp(call);
    }
    if (verdict?.kind === 'tool')
      throw this.stopAt(call, verdict.gate !== null || verdict.operation.sideEffects);
    if (!liveModel || request.kind !== 'model' || verdict?.kind !== 'model') throw this.stopAt(call, false);
    this.tally.liveCalls++;
    const asked = { authority: principal.authority, permit: verdict, request, relay };
    const live = await liveModel(asked, this.lifetime.stopSignal);
    if ('refusal' in live) {
      this.tally.liveCalls--;
      throw this.stopAt(call, false, live.refusal);
    }
    this.tally.costUsd += live.costUsd;
    return live.answer;
  }

  private windUp({ request }: Call): Answer {
    const answer = this.scratch.answer(request);
    if (!answer) throw this.lifetime.stop();
    return answer;
  }

  private stopAt(call: Call, isSideEffect: boolean, refusal?: string): Error {
    this.noteStop(call, isSideEffect, refusal);
    return this.lifetime.stop();
  }

  private noteStop({ request }: Call, isSideEffect: boolean, refusal?: string): void {
    const shown = showCall(probeOf(request, {}).facts.uses, journaledArguments(request));
    if (!this.lifetime.stopSignal.aborted) this.tally.stop ??= { ...shown, isSideEffect, refusal };
  }
}
