/** Sums that add up key by key: one for each status, `cost`, and one for each bin of durations, by its number. */
export type Counts = Record<string, number>;

/** Each bin is this much wider than the one before, so a percentile is within 2% of the true one. */
const GROWTH = 1.04;

/** What run ending `e` adds, as rows of SQL. A cancelled run says nothing about how long the agent takes. */
export const COUNTS_OF_ENDING = `
  (e.status, 1), ('cost', e.cost_usd),
  (case when e.status <> 'CANCELLED' and e.duration_ms is not null
        then round(ln(greatest(e.duration_ms, 1)) / ln(${GROWTH}))::text end, 1)`;

export interface EndedRuns {
  succeeded: number;
  failed: number;
  cancelled: number;
  failureRate: number | null;
  medianMs: number | null;
  p95Ms: number | null;
  costUsd: number;
}

export function summarize(parts: readonly Counts[]): EndedRuns {
  const total: Counts = {};
  for (const part of parts) for (const key in part) total[key] = (total[key] ?? 0) + (part[key] ?? 0);
  const { SUCCEEDED: succeeded = 0, FAILED: failed = 0, CANCELLED: cancelled = 0, cost = 0, ...bins } = total;
  return {
    succeeded,
    failed,
    cancelled,
    failureRate: succeeded + failed > 0 ? failed / (succeeded + failed) : null,
    medianMs: percentileOf(bins, 0.5),
    p95Ms: percentileOf(bins, 0.95),
    costUsd: cost,
  };
}

/** By nearest rank. An object lists whole-number keys in rising order. */
function percentileOf(bins: Counts, share: number): number | null {
  let rank = share * Object.values(bins).reduce((sum, runs) => sum + runs, 0);
  for (const [bin, runs] of Object.entries(bins)) {
    if ((rank -= runs) <= 0) return Number((GROWTH ** Number(bin)).toPrecision(5));
  }
  return null;
}
