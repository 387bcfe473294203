import { canonicalJson, type Json, type JsonObject } from '../../platform/index.js';
import type { ChainedEntry } from '../../runs/index.js';
import { parseJson } from '../call.js';
import type { Probe } from './probe.js';
import type { RecordedCall } from './recording.js';

const MAX_CANDIDATES = 20;
const MAX_FIELDS = 5;
const QUOTED_LENGTH = 120;

const ADVICE =
  'A run resumes by running again from its start, with the answers, clocks and random values that it had. ' +
  'Anything else that changes, such as what native code or a subprocess gives, belongs inside step().';

/** The agent did not do what it did before. */
export class Divergence extends Error {
  constructor(
    what: string,
    /** The call that matched nothing, and the recorded ones that nothing has matched. */
    readonly mismatch?: { probe: Probe; unasked: RecordedCall[] },
  ) {
    super(what);
  }
}

export async function explainDivergence(
  { message, mismatch }: Divergence,
  bodyOf: (entry: ChainedEntry) => Promise<Buffer>,
): Promise<string> {
  const nearest = mismatch && (await describeNearest(mismatch, bodyOf));
  return [message, nearest, ADVICE].filter(Boolean).join(' ');
}

async function describeNearest(
  { probe, unasked }: NonNullable<Divergence['mismatch']>,
  bodyOf: (entry: ChainedEntry) => Promise<Buffer>,
): Promise<string | undefined> {
  const alike = unasked.filter(({ facts }) => facts.uses === probe.facts.uses);
  const now = fieldsOf(probe.facts, probe.args);
  let nearest: { call: RecordedCall; differences: string[] } | undefined;
  for (const call of (alike.length > 0 ? alike : unasked).slice(0, MAX_CANDIDATES)) {
    const args = (parseJson((await bodyOf(call.firstEntry)).toString()) ?? {}) as JsonObject;
    const differences = differencesOf(
      fieldsOf({ ...probe.facts, step: undefined, ...call.facts }, args),
      now,
      '',
    );
    if (!nearest || differences.length < nearest.differences.length) nearest = { call, differences };
  }
  if (!nearest || nearest.differences.length === 0) return undefined;
  const { call, differences } = nearest;
  const more =
    differences.length > MAX_FIELDS ? `; and ${differences.length - MAX_FIELDS} more fields differ` : '';
  return `The nearest is call ${call.facts.call} in its journal, to ${call.facts.uses}: ${differences.slice(0, MAX_FIELDS).join('; ')}${more}.`;
}

function fieldsOf({ uses, step, headers, line }: Probe['facts'], args: JsonObject): JsonObject {
  return {
    operation: uses,
    step: step ?? null,
    arguments: args,
    headers: headers ?? {},
    request: line ?? null,
  };
}

function differencesOf(before: Json | undefined, now: Json | undefined, path: string): string[] {
  if (
    before &&
    now &&
    typeof before === 'object' &&
    typeof now === 'object' &&
    Array.isArray(before) === Array.isArray(now)
  ) {
    const [earlier, later] = [new Map(Object.entries(before)), new Map(Object.entries(now))];
    return [...new Set([...earlier.keys(), ...later.keys()])].flatMap((key) =>
      differencesOf(
        earlier.get(key),
        later.get(key),
        Array.isArray(now) ? `${path}[${key}]` : path ? `${path}.${key}` : key,
      ),
    );
  }
  const [was = 'absent', is = 'absent'] = [before, now].map((value) =>
    value === undefined ? value : canonicalJson(value),
  );
  if (was === is) return [];
  let at = 0;
  while (was[at] === is[at]) at++;
  return [`${path.slice(0, QUOTED_LENGTH)} was ${quote(was, at)}, and is now ${quote(is, at)}`];
}

/** The part of a long value in which it first differs. */
function quote(text: string, at: number): string {
  const start = text.length > QUOTED_LENGTH ? Math.max(0, at - QUOTED_LENGTH / 4) : 0;
  const end = start + QUOTED_LENGTH;
  return `${start > 0 ? '…' : ''}${text.slice(start, end)}${end < text.length ? '…' : ''}`;
}
