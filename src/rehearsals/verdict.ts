import type { Performance } from '../gateway/index.js';
import { canonicalJson } from '../platform/index.js';
import { RunStatus, type Run, type RunError } from '../runs/index.js';
import { Verdict } from './rehearsal.entity.js';

export interface Ruling {
  verdict: Verdict;
  reason: string;
  mended?: boolean;
}

export const inconclusive = (reason: string): Ruling => ({ verdict: Verdict.INCONCLUSIVE, reason });

export const errorOf = ({ ending }: Performance): RunError | null =>
  ending?.status === RunStatus.FAILED ? ending.error : null;

/** Null for a failure on recorded answers alone, which only the serving version's take can explain. */
export function compare(run: Pick<Run, 'status' | 'output'>, take: Performance): Ruling | null {
  const { stop, ending, leftOut, liveCalls } = take;
  const different = (reason: string): Ruling => ({ verdict: Verdict.DIFFERENT, reason });
  // A run that failed midway has no answers for the calls that its mend goes on to make.
  if (stop && take.isPastTheEnd && run.status === RunStatus.FAILED) {
    const reason = `The run had failed, and this version goes on past its last call, to ${stop.uses}.`;
    return { verdict: stop.isSideEffect ? Verdict.DIFFERENT : Verdict.UNRECORDED, reason, mended: true };
  }
  if (stop?.isSideEffect) return different(`It was stopped at a new side effect, ${stop.uses}.`);
  if (stop) {
    const reason = `It was stopped at ${stop.uses}, to which the journal has no answer. ${stop.refusal ?? ''}`;
    return { verdict: Verdict.UNRECORDED, reason: reason.trim() };
  }
  if (ending?.status !== RunStatus.SUCCEEDED)
    return liveCalls > 0 ? different('It failed after a live answer of a model.') : null;
  if (run.status !== RunStatus.SUCCEEDED)
    return { ...different('The run had failed, and this version takes it to its end.'), mended: true };
  if (leftOut.length > 0) return different(`It left out a side effect, ${leftOut[0]?.uses}.`);
  if (canonicalJson(ending.output) !== canonicalJson(run.output)) return different('Its output is another.');
  return { verdict: Verdict.SAME, reason: 'It has the same side effects and output.' };
}

/** Whether the serving version got past the point at which the candidate failed. */
export const outlasts = (serving: Performance, candidate: Performance): boolean =>
  !errorOf(serving) && (!serving.stop || serving.answers >= candidate.answers);

export function gravestOf(verdicts: readonly Verdict[]): Verdict | null {
  return Object.values(Verdict).findLast((verdict) => verdicts.includes(verdict)) ?? null;
}
