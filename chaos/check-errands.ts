import { isDeepStrictEqual as isEqual } from 'node:util';
import {
  groupBy,
  noteOf,
  PAYLOADS,
  SLEEP_MS,
  STREAM,
  type Check,
  type Errand,
  type History,
  type Report,
  type StoredRun,
} from './history.js';

type Finished = Errand & Report & Pick<StoredRun, 'waits'>;

const show = JSON.stringify;

/** An errand that has no report has failed or is left over, which other claims refuse. */
function finished({ errands, runs }: History): Finished[] {
  const byId = new Map(runs.map((run) => [run.id, run]));
  return errands.flatMap((errand) => {
    const run = byId.get(errand.id);
    return run?.output?.report ? { ...errand, ...run.output.report, waits: run.waits } : [];
  });
}

const remembered = ({ memories }: History, agent: string, session: string): unknown =>
  memories.find((memory) => memory.agent === agent && memory.session === session)?.value;

const eachErrand = (find: (errand: Finished, history: History) => Iterable<string>): Check =>
  function* (history) {
    for (const errand of finished(history))
      for (const fault of find(errand, history)) yield `${errand.key} ${fault}`;
  };

function* exactly(what: string, actual: unknown, expected: unknown): Iterable<string> {
  if (!isEqual(actual, expected)) yield `${what} ${show(actual)}, not ${show(expected)}`;
}

const waitsOf = ({ waits }: Finished, kind: string): number => waits.filter((each) => each === kind).length;

const countsOnce: Check = function* (history) {
  for (const [agent, errands] of groupBy(finished(history), ({ agent }) => agent)) {
    const tickets = errands.map(({ ticket }) => ticket).sort((a, b) => a - b);
    const fromOne = tickets.map((_, index) => index + 1);
    yield* exactly(`${agent} drew the tickets`, tickets, fromOne);
    yield* exactly(`${agent} counted to`, remembered(history, agent, ''), tickets.length);
  }
};

const takesTurns: Check = function* (history) {
  for (const [name, errands] of groupBy(finished(history), ({ agent, session }) => `${agent}/${session}`)) {
    const line = errands.sort((a, b) => a.turns.length - b.turns.length);
    const keys = line.map(({ key }) => key);
    for (const [place, { key, turns, sentAt }] of line.entries()) {
      yield* exactly(`${key} saw the turns`, turns, keys.slice(0, place));
      for (const later of line.slice(place + 1))
        if (later.acknowledgedAt < sentAt) yield `${key} overtook ${later.key}`;
    }
    yield* exactly(`${name} remembers`, remembered(history, line[0]!.agent, line[0]!.session), keys);
  }
};

const sleepsOnce = eachErrand(function* (errand) {
  yield* exactly('had sleeps to the number of', waitsOf(errand, 'SLEEP'), 1);
  if (errand.sleptMs < SLEEP_MS) yield `woke after ${errand.sleptMs} ms`;
});

const hearsOnce = eachErrand(function* ({ signals, callbacks }) {
  yield* exactly('took the signals', signals, PAYLOADS);
  yield* exactly('took the callbacks', callbacks, PAYLOADS);
});

/** An answer whose request got no reply may be the one that was accepted. */
const asksOnce = eachErrand(function* (errand) {
  const { answers, answer } = errand;
  yield* exactly('had questions to the number of', waitsOf(errand, 'QUESTION'), 1);
  if (!answers.some(({ text, accepted }) => text === answer && accepted !== false))
    yield `got ${answer}, which was refused or never given`;
  for (const { text, accepted } of answers)
    if (accepted && text !== answer) yield `got ${answer}, though ${text} was accepted`;
});

const delegatesOnce = eachErrand(function* ({ key, id, child }, { runs }) {
  const { snapshot } = runs.find((run) => run.id === id)!;
  const children = runs.filter((run) => run.key === `${key}/child`);
  yield* exactly(
    'has the children',
    children.map((run) => [run.parentId, run.snapshot, run.boundMarker, run.output]),
    [[id, snapshot, child?.marker, child]],
  );
});

export const ERRAND_CHECKS = {
  'every update of state counted once': countsOnce,
  "a session's runs went in order, and each saw all before it": takesTurns,
  'every sleep ended once, and not early': sleepsOnce,
  'every signal and callback was taken once, in order': hearsOnce,
  'every question was asked once, and got the accepted answer': asksOnce,
  'every child started once, and its parent got its output': delegatesOnce,
  'every reader got each emitted value once, in order': eachErrand(({ stream }) =>
    exactly('was read as', stream, STREAM),
  ),
  'every file arrived whole, and was attached once': eachErrand(({ key, attached }) =>
    exactly('attached', attached, [`A copy of ${noteOf(key)}`]),
  ),
} satisfies Record<string, Check>;
