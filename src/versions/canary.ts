import { createHash, randomInt } from 'node:crypto';

/** How many runs may bind a candidate until one of them has succeeded. */
export const TRIAL_RUNS = 5;

export interface CanaryPlan {
  percent: number;
  minRuns: number;
}

/** The numbers that a canary is judged by. Only successes and the agent's own faults count. */
export interface CanaryEvidence {
  /** The candidate's runs, with those that have not ended. */
  runs: number;
  failures: number;
  pending: number;
  /** How many of its first runs have all ended. */
  settled: number;
  baselineRuns: number;
  baselineFailures: number;
  pValue: number;
}

export interface CanaryVerdict {
  state: 'PROMOTED' | 'WITHDRAWN';
  reason: string | null;
  evidence: CanaryEvidence;
  decidedAt: string;
}

/** What a version keeps of its canary. Whether that is still running follows from its agent. */
export interface CanaryRecord extends CanaryPlan {
  baselineId: string;
  startedAt: string;
  verdict?: CanaryVerdict;
}

/** A key gets the same answer for a whole canary, and a new draw for the next one. */
export function isInShare(percent: number, candidateId: string, stickyKey?: string | null): boolean {
  if (!stickyKey) return randomInt(100) < percent;
  return createHash('sha256').update(candidateId).update(stickyKey).digest().readUInt32BE() % 100 < percent;
}
