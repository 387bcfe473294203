import { ERRAND_CHECKS } from './check-errands.js';
import {
  groupBy,
  isGranted,
  type Acknowledgement,
  type Check,
  type History,
  type StoredRun,
} from './history.js';

/** What an agent may hear of a call when nothing has gone wrong. */
const ANSWERS = ['ok', 'NOT_GRANTED', 'APPROVAL_REJECTED'];

function* runsOf({ acknowledged, runs }: History): Iterable<[Acknowledgement, StoredRun]> {
  const byId = new Map(runs.map((run) => [run.id, run]));
  for (const ack of acknowledged) {
    const run = byId.get(ack.id);
    if (run) yield [ack, run];
  }
}

const endsOnce: Check = function* (history) {
  const byKey = groupBy(history.runs, ({ key }) => key);
  for (const { key, id } of history.acknowledged) {
    const stored = byKey.get(key) ?? [];
    if (stored.length !== 1 || stored[0]?.id !== id)
      yield `${key} has the runs [${stored.map((run) => run.id)}], not ${id}`;
  }
  for (const { key, endings, status } of history.runs)
    if (endings !== 1) yield `${key} ended ${endings} times, and is ${status}`;
};

/** An outcome may be unknown only if the call's sender was killed or frozen between the call and the run's end. */
const losesNothing: Check = function* ({ runs, silences, failedBuilds }) {
  for (const { key, status, errorCode, output, endedAt, lastSideEffect: call } of runs) {
    if (endedAt === null) continue;
    const isExcused = (code: string): boolean =>
      code === 'OUTCOME_UNKNOWN' &&
      silences.some(({ process, from, to }) => process === call?.sender && call.at <= to && from <= endedAt);
    if (status !== 'SUCCEEDED' && !isExcused(errorCode ?? status))
      yield `${key} ended with ${errorCode ?? status}`;
    for (const [operation, told] of Object.entries(output?.results ?? {}))
      if (!ANSWERS.includes(told) && !isExcused(told)) yield `${operation} of ${key} gave ${told}`;
  }
  for (const { id, code } of failedBuilds)
    if (code !== 'SYNTAX_ERROR') yield `version ${id} failed with ${code}`;
};

const keepsBinding: Check = function* (history) {
  const effects = groupBy(history.effects, ({ key }) => key);
  for (const [{ key, versionId, snapshot }, run] of runsOf(history)) {
    if (run.versionId !== versionId || run.snapshot !== snapshot) yield `${key} was bound anew`;
    if (run.status === 'SUCCEEDED' && run.output?.marker !== run.boundMarker)
      yield `${key} was bound to ${run.boundMarker}, and ran ${run.output?.marker}`;
    const bound = history.editions[snapshot ?? ''];
    for (const { edition } of effects.get(key) ?? [])
      if (edition !== bound) yield `${key} was bound to edition ${bound}, and called under ${edition}`;
  }
};

const actsOnce: Check = function* (history) {
  const effects = groupBy(history.effects, ({ key, operation }) => `${operation} of ${key}`);
  for (const [call, { length, 0: first }] of effects)
    if (length > 1 && first?.operation !== 'lookup') yield `${call} reached the tool server ${length} times`;
  for (const [{ key, calls }, { output }] of runsOf(history)) {
    for (const operation of output ? calls : []) {
      const [call, told] = [`${operation} of ${key}`, output?.results[operation]];
      if (told === 'ok' && !effects.has(call)) yield `${call} was reported done, and never arrived`;
      if (told !== 'ok' && effects.has(call)) yield `${call} arrived, and was reported as ${told}`;
    }
  }
};

const staysWithinAuthority: Check = function* ({ effects, approvedAt }) {
  for (const { key, operation, edition, at } of effects) {
    if (!isGranted(operation, edition)) yield `${operation} of ${key} was not granted`;
    if (operation === 'refund' && at < (approvedAt[key] ?? Infinity))
      yield `refund of ${key} was not approved`;
  }
};

const movesForward: Check = function* ({ moves, rollbacks }) {
  const unused = [...rollbacks];
  const marks = new Map<string, number>();
  for (const { agent, number, newest, built } of moves) {
    if (number !== null && !built) yield `${agent} served v${number}, which had not built`;
    const mark = marks.get(agent) ?? 0;
    const isForward = number !== null && number > mark;
    // A rollback and a legacy save both pass every version that exists.
    marks.set(agent, isForward ? number : newest);
    if (isForward || number === null) continue;
    const index = unused.findIndex((rollback) => rollback.agent === agent && rollback.number === number);
    if (index === -1) yield `${agent} went to v${number} behind v${mark}, and nobody rolled it back`;
    else unused.splice(index, 1);
  }
};

const CHECKS = {
  'every acknowledged run ended exactly once': endsOnce,
  'nothing failed but a call whose worker was killed or frozen': losesNothing,
  'every run kept its version and its snapshot': keepsBinding,
  'no side effect happened twice': actsOnce,
  'no denied or unapproved call was sent': staysWithinAuthority,
  'versions were built, and moved back only by a rollback': movesForward,
  ...ERRAND_CHECKS,
  'every journal verifies': ({ runs }) =>
    runs.flatMap(({ key, journalFault }) => (journalFault ? `${key}: ${journalFault}` : [])),
  'nothing is left over': ({ leftovers }) => leftovers,
  'no process crashed by itself': ({ crashes }) => crashes,
} satisfies Record<string, Check>;

export type Claim = keyof typeof CHECKS;

/** Each claim, with what in the history contradicts it. */
export function check(history: History): [Claim, string[]][] {
  return Object.entries(CHECKS).map(([claim, find]) => [claim as Claim, [...find(history)]]);
}
