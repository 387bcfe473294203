import fc from 'fast-check';
import { chanceOfSoManyFailures } from './fisher.js';
import { rule, weigh, type Outcome } from './rule.js';

const OUTCOMES = { s: 'SUCCEEDED', F: 'FAILED', '.': 'PENDING' } as const;
const verdictOn = (runs: string, baselineRuns: number, baselineFailures: number, minRuns = 20) =>
  rule(
    weigh(
      [...runs].map((each) => OUTCOMES[each as 's']),
      { runs: baselineRuns, failures: baselineFailures },
    ),
    minRuns,
  )?.state;

describe("Fisher's exact test", () => {
  const choose = (n: number, k: number): bigint =>
    k < 0 || k > n ? 0n : k === 0 ? 1n : (choose(n - 1, k - 1) * BigInt(n)) / BigInt(k);
  const tally = fc
    .tuple(fc.nat(40), fc.nat(40))
    .map(([failures, more]) => ({ failures, runs: failures + more }));

  it('gives 1 in 70 for four of four against none of four', () => {
    expect(chanceOfSoManyFailures({ runs: 4, failures: 4 }, { runs: 4, failures: 0 })).toBeCloseTo(
      1 / 70,
      12,
    );
  });

  it('agrees with counting in whole numbers', () => {
    const property = fc.property(tally, tally, (a, b) => {
      const failures = a.failures + b.failures;
      let ways = 0n;
      for (let own = a.failures; own <= failures; own++)
        ways += choose(a.runs, own) * choose(b.runs, failures - own);
      const exact = Number(ways) / Number(choose(a.runs + b.runs, failures));
      expect(chanceOfSoManyFailures(a, b) / exact).toBeCloseTo(1, 9);
    });
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

describe('the rule', () => {
  it.each([
    ['one failure against a long clean record', 'F....', 200, 0, 'WITHDRAWN'],
    ['five failures against no record', 'FFFFF', 0, 0, 'WITHDRAWN'],
    ['five failures against a version that fails too', 'FFFFF', 50, 50, 'WITHDRAWN'],
    ['four failures against no record', 'FFFF.', 0, 0, undefined],
    ['twenty successes', 's'.repeat(20), 0, 0, 'PROMOTED'],
    ['nineteen successes', 's'.repeat(19), 200, 0, undefined],
    ['a hundred quick successes behind a run that hangs', `s.${'s'.repeat(100)}`, 200, 0, undefined],
    ['quick failures among slow successes, at the usual rate', 's........F'.repeat(10), 200, 20, undefined],
    ['early timeouts that later runs would dilute', 'sF'.repeat(10) + '.'.repeat(200), 20, 0, 'WITHDRAWN'],
    ['many failures against too few runs to tell', 'sF'.repeat(10), 2, 0, undefined],
    ['a rate that is in doubt', `${'s'.repeat(15)}FFFFF`, 20, 0, undefined],
    ['a failure at the usual rate', `${'s'.repeat(19)}F`, 200, 4, 'PROMOTED'],
  ])('on %s', (_, runs, baselineRuns, baselineFailures, verdict) => {
    expect(verdictOn(runs, baselineRuns, baselineFailures)).toBe(verdict);
  });

  it('never promotes a candidate that has not succeeded once', () => {
    expect(verdictOn('F', 30, 30, 1)).toBeUndefined();
  });
});

describe('10,000 simulated canaries at 10%, with 200 earlier runs and minRuns 20', () => {
  const CANARIES = 10_000;

  function simulate(candidateRate: number, activeRate: number) {
    let state = 20270102;
    const happens = (chance: number) => (state = (state * 48271) % 0x7fffffff) / 0x7fffffff < chance;
    let [withdrawn, runs] = [0, 0];
    for (let canary = 0; canary < CANARIES; canary++) {
      const baseline = { runs: 0, failures: 0 };
      const outcomes: Outcome[] = [];
      let ruling;
      while (!ruling && outcomes.length < 2000) {
        if (baseline.runs >= 200 && happens(0.1)) {
          outcomes.push(happens(candidateRate) ? 'FAILED' : 'SUCCEEDED');
          ruling = rule(weigh(outcomes, baseline), 20);
        } else {
          baseline.runs++;
          if (happens(activeRate)) baseline.failures++;
        }
      }
      if (ruling?.state === 'WITHDRAWN') withdrawn++;
      runs += outcomes.length;
    }
    return { withdrawn: (100 * withdrawn) / CANARIES, runs: runs / CANARIES };
  }

  it.each([
    [0, 0, 0, 5],
    [2, 2, 0, 5],
    [10, 10, 0, 5],
    [50, 2, 95, 100],
    [100, 2, 100, 100],
  ])(
    'withdraws a candidate that fails %d%% against %d%% in %d%% to %d%% of them',
    (own, active, least, most) => {
      const { withdrawn, runs } = simulate(own / 100, active / 100);
      expect(withdrawn).toBeGreaterThanOrEqual(least);
      expect(withdrawn).toBeLessThanOrEqual(most);
      console.log(`| ${own}% | ${active}% | ${withdrawn.toFixed(2)}% | ${runs.toFixed(1)} |`);
    },
  );
});
