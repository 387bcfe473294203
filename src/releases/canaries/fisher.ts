export interface Tally {
  runs: number;
  failures: number;
}

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push((logFactorials[next - 1] ?? 0) + Math.log(next));
  return logFactorials[n] ?? 0;
}

const logChoose = (n: number, k: number): number => logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/** Fisher's exact test, one-sided: the chance that so many of the failures are the candidate's, if it is no worse. */
export function chanceOfSoManyFailures(candidate: Tally, baseline: Tally): number {
  const failures = candidate.failures + baseline.failures;
  const logWays = logChoose(candidate.runs + baseline.runs, failures);
  let chance = 0;
  for (let own = candidate.failures; own <= Math.min(failures, candidate.runs); own++)
    chance += Math.exp(logChoose(candidate.runs, own) + logChoose(baseline.runs, failures - own) - logWays);
  return Math.min(chance, 1);
}
