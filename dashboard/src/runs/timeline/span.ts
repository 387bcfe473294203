import { plural } from '../../ui/format';
import type { Entry } from '../parts/journal-entry';
import type { Child } from './outline';

/** `ahead` is a workflow's step that the run has not come to, and `cut` is what had no end of its own. */
export type SpanState = 'open' | 'done' | 'failed' | 'denied' | 'cut' | 'ahead';

/** One thing that a run did or waited for, which is one row of its timeline. */
export interface Span {
  key: string;
  runId: string;
  kind: 'model' | 'tool' | 'member' | 'wait' | 'step' | 'run';
  name: string;
  about: string;
  state: SpanState;
  start: number;
  /** Null while it lasts. */
  end: number | null;
  /** The entries that began it and ended it. */
  first?: Entry;
  last?: Entry;
  /** The path of the step that it is in, such as `draft/fetch#2`. */
  within?: string;
  child?: Child;
  /** With those of the spans inside it. */
  use: Use;
  inside: Span[];
}

export interface Use {
  tokensIn: number;
  tokensOut: number;
  costUsd: number;
}

export const NO_USE: Use = { tokensIn: 0, tokensOut: 0, costUsd: 0 };

export function totalOf(spans: Span[]): Use {
  const total = { ...NO_USE };
  for (const { use } of spans) {
    total.tokensIn += use.tokensIn;
    total.tokensOut += use.tokensOut;
    total.costUsd += use.costUsd;
  }
  return total;
}

export const isProblem = ({ state }: Span): boolean => state === 'failed' || state === 'denied';

/** A step's beginning is not journaled, so one that made no call has no known length. Nor has what is over at once. */
export const isTimed = ({ kind, state, inside }: Span): boolean =>
  kind === 'step' ? inside.length > 0 : kind !== 'member' && state !== 'denied' && state !== 'ahead';

export const withInner = (spans: Span[]): Span[] =>
  spans.flatMap((span) => (span.inside.length > 0 ? [span, ...withInner(span.inside)] : span));

export function countsOf(spans: Span[]): string {
  const nouns = { model: 'model call', tool: 'tool call', step: 'step', wait: 'wait', run: 'child run' };
  return Object.entries(nouns)
    .map(([kind, noun]) => [spans.filter((span) => span.kind === kind).length, noun] as const)
    .filter(([total]) => total > 0)
    .map(([total, noun]) => plural(total, noun))
    .join(' · ');
}
