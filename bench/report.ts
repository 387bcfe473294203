import type { Stage } from './stage.js';

/** One line of the table. */
export interface Result {
  work: string;
  pawl: string;
  baseline: string;
  ratio: string;
  target: string;
  met: boolean;
}

export interface Row {
  name: string;
  /** Too long for a full run. */
  onRequest?: boolean;
  measure(stage: Stage): Promise<Result[]>;
}

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1] ?? NaN;
}

export const median = (samples: number[]): number => percentile(samples, 0.5);
export const rounded = (value: number): string => value.toFixed(value < 2 ? 2 : value < 100 ? 1 : 0);

export const spread = (samples: number[]): string =>
  `${[0.5, 0.95, 0.99].map((share) => rounded(percentile(samples, share))).join(' / ')} ms`;

/** Compares medians. The target is either a speed-up, or the most that Pawl may take of the baseline's time. */
export function compareTimes(
  work: string,
  [pawl, baseline]: [number[], number[]],
  target: { faster: number } | { within: number },
): Result {
  const share = median(pawl) / median(baseline);
  const verdict =
    'faster' in target
      ? {
          ratio: `${(1 / share).toFixed(2)}x faster`,
          target: `${target.faster}x faster`,
          met: 1 / share >= target.faster,
        }
      : {
          ratio: `${share.toFixed(2)}x the time`,
          target: `at most ${target.within}x`,
          met: share <= target.within,
        };
  return { work, pawl: spread(pawl), baseline: spread(baseline), ...verdict };
}

export function compareRates(
  work: string,
  pawl: number,
  baseline: number,
  target: number,
  unit = 'runs',
): Result {
  return {
    work,
    pawl: `${rounded(pawl)} ${unit}/s`,
    baseline: `${rounded(baseline)} ${unit}/s`,
    ratio: `${(pawl / baseline).toFixed(2)}x the rate`,
    target: `at least ${target}x`,
    met: pawl / baseline >= target,
  };
}

export function formatTable(results: Result[]): string {
  return [
    ['Work', 'Pawl (p50 / p95 / p99)', 'Baseline', 'Ratio', 'Target', 'Met'],
    Array<string>(6).fill('---'),
    ...results.map((each) => [
      each.work,
      each.pawl,
      each.baseline,
      each.ratio,
      each.target,
      each.met ? 'yes' : '**no**',
    ]),
  ]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}
