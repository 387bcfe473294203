import { TRIAL_RUNS, type CanaryEvidence, type CanaryVerdict } from '../../versions/index.js';
import { chanceOfSoManyFailures, type Tally } from './fisher.js';

/** At or below this p-value a candidate is clearly worse. */
const WITHDRAW_AT = 0.01;
/** Below this one it is in doubt, and has to go on running. */
const PROMOTE_FROM = 0.05;
const ENOUGH_BASELINE_RUNS = 20;

export type Outcome = 'SUCCEEDED' | 'FAILED' | 'PENDING';
export type Ruling = { state: CanaryVerdict['state']; reason: string };

const tallyOf = (outcomes: readonly Outcome[]): Tally => ({
  runs: outcomes.length,
  failures: outcomes.filter((outcome) => outcome === 'FAILED').length,
});

/**
 * `outcomes` are the candidate's, in the order of their dispatch. Runs that end early are no fair sample, so the
 * test is made on two that are: the first runs, as far as all have ended, and every run, with the pending as successes.
 */
export function weigh(outcomes: readonly Outcome[], baseline: Tally): CanaryEvidence {
  const settled = outcomes.includes('PENDING') ? outcomes.indexOf('PENDING') : outcomes.length;
  const all = tallyOf(outcomes);
  const samples = [all, tallyOf(outcomes.slice(0, settled))];
  return {
    ...all,
    pending: outcomes.filter((outcome) => outcome === 'PENDING').length,
    settled,
    baselineRuns: baseline.runs,
    baselineFailures: baseline.failures,
    pValue: Math.min(...samples.map((sample) => chanceOfSoManyFailures(sample, baseline))),
  };
}

/** Null while the canary has to go on. */
export function rule(evidence: CanaryEvidence, minRuns: number): Ruling | null {
  const { runs, failures, pending, settled, baselineRuns, baselineFailures, pValue } = evidence;
  const numbers =
    `${failures} of its ${runs - pending} ended runs failed, against ${baselineFailures} of ${baselineRuns} ` +
    `on the active version (p = ${Number(pValue.toPrecision(2))}).`;
  if (pValue <= WITHDRAW_AT) return { state: 'WITHDRAWN', reason: `It is clearly worse: ${numbers}` };
  if (failures >= TRIAL_RUNS && failures === runs)
    return { state: 'WITHDRAWN', reason: `Its first ${TRIAL_RUNS} runs all failed: ${numbers}` };

  // Against few runs the test finds nothing worse, so a failure rate that they do not match has to wait for more.
  const comparable =
    failures === 0 ||
    baselineRuns >= ENOUGH_BASELINE_RUNS ||
    (baselineRuns > 0 && failures / settled <= baselineFailures / baselineRuns);
  const proven = settled >= minRuns && failures + pending < runs;
  if (!proven || !comparable || pValue < PROMOTE_FROM) return null;
  return { state: 'PROMOTED', reason: `Its first ${settled} runs have ended: ${numbers}` };
}
