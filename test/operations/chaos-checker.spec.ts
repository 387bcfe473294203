import { check, type Claim } from '../../chaos/check.js';
import type { History } from '../../chaos/history.js';

const sound = (): History => ({
  acknowledged: [
    { key: 'k', calls: ['lookup', 'charge', 'refund', 'wipe'], id: 'r', versionId: 'v', snapshot: 's' },
  ],
  runs: [
    {
      ...{
        id: 'r',
        key: 'k',
        status: 'SUCCEEDED',
        errorCode: null,
        attempt: 2,
        versionId: 'v',
        snapshot: 's',
      },
      output: {
        marker: 'code-1',
        results: { lookup: 'ok', charge: 'ok', refund: 'ok', wipe: 'NOT_GRANTED' },
      },
      ...{ boundMarker: 'code-1', endings: 1, journalFault: null },
      ...{ endedAt: 30, lastSideEffect: { sender: 'worker-1', at: 10 } },
    },
  ],
  effects: (['lookup', 'lookup', 'charge', 'refund'] as const).map((operation, at) => ({
    key: 'k',
    operation,
    edition: 1,
    at,
  })),
  approvedAt: { k: 2.5 },
  editions: { s: 1 },
  rollbacks: [{ agent: 'a', number: 1 }],
  moves: [1, 3, 1].map((number) => ({ agent: 'a', number, newest: 4, built: true })),
  silences: [{ process: 'worker-1', from: 20, to: 20 }],
  failedBuilds: [{ id: 'b', code: 'SYNTAX_ERROR' }],
  leftovers: [],
  crashes: [],
});

const broken = (history: History) =>
  check(history).flatMap(([claim, violations]) => (violations.length ? claim : []));

const LOSS = 'nothing failed but a call whose worker was killed or frozen';
const fail = ({ runs }: History, errorCode: string) =>
  Object.assign(runs[0]!, { status: 'FAILED', errorCode, output: null });
const unknownBut = (silence: object) => (h: History) => [
  fail(h, 'OUTCOME_UNKNOWN'),
  Object.assign(h.silences[0]!, silence),
];

const DAMAGE: [string, Claim, (history: History) => unknown][] = [
  ['a lost run', 'every acknowledged run ended exactly once', (h) => h.runs.pop()],
  [
    'a second run for one key',
    'every acknowledged run ended exactly once',
    (h) => h.runs.push({ ...h.runs[0]!, id: 'x' }),
  ],
  ['a result written twice', 'every acknowledged run ended exactly once', (h) => (h.runs[0]!.endings = 2)],
  ['a run that never ended', 'every acknowledged run ended exactly once', (h) => (h.runs[0]!.endings = 0)],
  ['a blamed agent', LOSS, (h) => fail(h, 'AGENT_ERROR')],
  ["a fault of Pawl's own, even after a kill", LOSS, (h) => fail(h, 'PLATFORM_ERROR')],
  ['an unknown outcome when another worker was killed', LOSS, unknownBut({ process: 'worker-2' })],
  ['an unknown outcome when its worker was killed before the call', LOSS, unknownBut({ from: 5, to: 5 })],
  ['an unknown outcome when its worker was killed after the run', LOSS, unknownBut({ from: 35, to: 35 })],
  ['a failed call that the agent caught', LOSS, (h) => (h.runs[0]!.output!.results.wipe = 'PLATFORM_ERROR')],
  ['a sound version that failed', LOSS, (h) => (h.failedBuilds[0]!.code = 'PLATFORM_ERROR')],
  ['a new binding', 'every run kept its version and its snapshot', (h) => (h.runs[0]!.versionId = 'w')],
  [
    'other code',
    'every run kept its version and its snapshot',
    (h) => (h.runs[0]!.output!.marker = 'code-2'),
  ],
  ['another snapshot', 'every run kept its version and its snapshot', (h) => (h.effects[0]!.edition = 3)],
  ['a second charge', 'no side effect happened twice', (h) => h.effects.push(h.effects[2]!)],
  ['a charge that never arrived', 'no side effect happened twice', (h) => h.effects.splice(2, 1)],
  ['a denied call', 'no denied or unapproved call was sent', (h) => (h.effects[0]!.operation = 'coupon')],
  ['a refund before its approval', 'no denied or unapproved call was sent', (h) => (h.approvedAt.k = 9)],
  ['a refund with no approval', 'no denied or unapproved call was sent', (h) => (h.approvedAt = {})],
  [
    'a move back that nobody asked for',
    'versions were built, and moved back only by a rollback',
    (h) => h.rollbacks.pop(),
  ],
  [
    'a slow build that undoes a rollback',
    'versions were built, and moved back only by a rollback',
    (h) => h.moves.push({ ...h.moves[0]!, number: 4 }),
  ],
  [
    'an unbuilt version',
    'versions were built, and moved back only by a rollback',
    (h) => (h.moves[1]!.built = false),
  ],
  ['a broken journal', 'every journal verifies', (h) => (h.runs[0]!.journalFault = 'Entry 1 is missing.')],
];

it('finds nothing in a sound history', () => expect(broken(sound())).toEqual([]));

it('excuses an unknown outcome whose worker was killed while the call was out', () => {
  const history = sound();
  fail(history, 'OUTCOME_UNKNOWN');
  expect(broken(history)).toEqual([]);
});

it.each(DAMAGE)('finds %s', (_, claim, damage) => {
  const history = sound();
  damage(history);
  expect(broken(history)).toEqual([claim]);
});
