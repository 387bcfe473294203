import { check, type Claim } from '../../chaos/check.js';
import type { Errand, History, StoredRun } from '../../chaos/history.js';

const storedRun = (key: string, more: Partial<StoredRun>): StoredRun => ({
  ...{ id: key, key, status: 'SUCCEEDED', errorCode: null, attempt: 1, versionId: 'v', snapshot: 's' },
  ...{ boundMarker: 'code-1', endings: 1, journalFault: null, endedAt: 30, lastSideEffect: null },
  ...{ parentId: null, waits: [], output: { marker: 'code-1', results: {} } },
  ...more,
});

/** Two turns of one session, of which the second was sent after the first was acknowledged. */
const TURNS = ['e1', 'e2'];

const errandOf = (key: string, place: number): Errand => ({
  ...{ key, id: key, agent: 'maple', session: 'north', sentAt: 2 * place, acknowledgedAt: 2 * place + 1 },
  answers: [
    { text: 'yes', accepted: true },
    { text: 'no', accepted: false },
    { text: 'maybe', accepted: null },
  ],
  stream: ['begun', 'woken', 'signalled', 'answered', 'done'],
  attached: [`A copy of the note for ${key}`],
});

const familyOf = (key: string, place: number): StoredRun[] => [
  storedRun(key, {
    waits: ['SLEEP', 'SIGNAL', 'QUESTION'],
    output: {
      ...{ marker: 'code-1', results: {} },
      report: {
        ...{ ticket: place + 1, turns: TURNS.slice(0, place), sleptMs: 2000, answer: 'yes' },
        ...{ signals: ['first', 'second'], callbacks: ['first', 'second'] },
        child: { marker: 'code-1', results: {} },
      },
    },
  }),
  storedRun(`${key}/child`, { parentId: key }),
];

const sound = (): History => ({
  acknowledged: [
    { key: 'k', calls: ['lookup', 'charge', 'refund', 'wipe'], id: 'r', versionId: 'v', snapshot: 's' },
  ],
  runs: [
    storedRun('k', {
      id: 'r',
      output: {
        marker: 'code-1',
        results: { lookup: 'ok', charge: 'ok', refund: 'ok', wipe: 'NOT_GRANTED' },
      },
      lastSideEffect: { sender: 'worker-1', at: 10 },
    }),
    ...TURNS.flatMap(familyOf),
  ],
  errands: TURNS.map(errandOf),
  memories: [
    { agent: 'maple', session: '', value: 2 },
    { agent: 'maple', session: 'north', value: [...TURNS] },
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

const COUNT = 'every update of state counted once';
const SESSION = "a session's runs went in order, and each saw all before it";
const SLEEP = 'every sleep ended once, and not early';
const SIGNAL = 'every signal and callback was taken once, in order';
const QUESTION = 'every question was asked once, and got the accepted answer';
const CHILD = 'every child started once, and its parent got its output';
const STREAM = 'every reader got each emitted value once, in order';
const FILE = 'every file arrived whole, and was attached once';
const runOf = ({ runs }: History, key: string) => runs.find((run) => run.key === key)!;
const reported = (change: object) => (h: History) => Object.assign(runOf(h, 'e2').output!.report!, change);
const ofChild = (change: object) => (h: History) => Object.assign(runOf(h, 'e2/child'), change);

const DAMAGE: [string, Claim, (history: History) => unknown][] = [
  ['a lost run', 'every acknowledged run ended exactly once', (h) => h.runs.shift()],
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
  ['a ticket that was drawn twice', COUNT, reported({ ticket: 1 })],
  ['an update that was made twice', COUNT, (h) => (h.memories[0]!.value = 3)],
  ['a turn that missed the one before', SESSION, reported({ turns: [] })],
  ['a turn that saw something else', SESSION, reported({ turns: ['e9'] })],
  ['a turn that overtook another', SESSION, (h) => (h.errands[0]!.sentAt = 9)],
  ['a session that lost a write', SESSION, (h) => (h.memories[1]!.value = ['e1'])],
  ['a sleep that ended early', SLEEP, reported({ sleptMs: 1999 })],
  ['a sleep that began twice', SLEEP, (h) => runOf(h, 'e2').waits.push('SLEEP')],
  ['a signal that was taken twice', SIGNAL, reported({ signals: ['first', 'first'] })],
  ['callbacks out of order', SIGNAL, reported({ callbacks: ['second', 'first'] })],
  ['a question that was asked twice', QUESTION, (h) => runOf(h, 'e2').waits.push('QUESTION')],
  ['an answer that was refused and used', QUESTION, (h) => (h.errands[0]!.answers[0]!.accepted = false)],
  ['two accepted answers', QUESTION, (h) => (h.errands[0]!.answers[1]!.accepted = true)],
  ['another answer than the accepted one', QUESTION, reported({ answer: 'maybe' })],
  ['a second child', CHILD, (h) => h.runs.push({ ...runOf(h, 'e2/child'), id: 'x' })],
  ['a child that never started', CHILD, (h) => h.runs.pop()],
  ["another run's child", CHILD, ofChild({ parentId: 'e1' })],
  ['a child under another snapshot', CHILD, ofChild({ snapshot: 't' })],
  ['a child that ran other code', CHILD, ofChild({ boundMarker: 'code-2' })],
  [
    "a result that is not the child's",
    CHILD,
    reported({ child: { marker: 'code-1', results: { a: 'ok' } } }),
  ],
  ['a value that was read twice', STREAM, (h) => h.errands[0]!.stream.unshift('begun')],
  ['a value that was never read', STREAM, (h) => h.errands[0]!.stream.pop()],
  ['values out of order', STREAM, (h) => h.errands[0]!.stream.reverse()],
  ['a file that was attached twice', FILE, (h) => h.errands[0]!.attached.push(h.errands[0]!.attached[0]!)],
  ["another run's file", FILE, (h) => (h.errands[0]!.attached = h.errands[1]!.attached)],
  ['a broken journal', 'every journal verifies', (h) => (h.runs[0]!.journalFault = 'Entry 1 is missing.')],
];

it('finds nothing in a sound history', () => expect(broken(sound())).toEqual([]));

it('excuses an unknown outcome whose worker was killed while the call was out', () => {
  const history = sound();
  fail(history, 'OUTCOME_UNKNOWN');
  expect(broken(history)).toEqual([]);
});

it('accepts an answer whose reply was lost', () => {
  const history = sound();
  history.errands[0]!.answers[0]!.accepted = null;
  expect(broken(history)).toEqual([]);
});

it.each(DAMAGE)('finds %s', (_, claim, damage) => {
  const history = sound();
  damage(history);
  expect(broken(history)).toEqual([claim]);
});
