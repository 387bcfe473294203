import type { JsonObject } from '../../platform/index.js';
import type { CallFacts } from '../../runs/index.js';
import { readModelPath } from '../models/request/model-paths.js';
import type { Authority } from './authority.js';
import { evaluate, evaluateName, type Circumstances, type Verdict } from './evaluate.js';

/** For a verdict that rests on the snapshot alone. */
export const UNHINDERED: Circumstances = { revoked: [], spent: { agent: 0, workflow: 0 } };

/** One of each vendor's API, for a call of which it is not known where it went. */
const ENDPOINTS = ['chat/completions', 'messages', ':generateContent'];

/** What is known of a call. Its name alone is enough for a verdict on the name. */
export type JournaledCall = Pick<CallFacts, 'uses' | 'line' | 'headers'> & { args?: JsonObject };

export async function evaluateJournaled(authority: Authority, call: JournaledCall): Promise<Verdict> {
  const { uses, args, headers } = call;
  const [, kind, name = ''] = /^(model|list)\.(.*)$/s.exec(uses) ?? [];
  if (kind === 'list') return evaluate(authority, { kind: 'listing', tool: name, args: {} }, UNHINDERED);
  if (kind !== 'model')
    return args
      ? evaluate(authority, { kind: 'tool', uses, args, headers }, UNHINDERED)
      : evaluateName(authority, uses, []);
  const verdicts = await Promise.all(
    endpointsOf(call).map((endpoint) =>
      evaluate(authority, { kind, endpoint, args: args ?? { model: name }, headers }, UNHINDERED),
    ),
  );
  return verdicts.reduce((best, each) => (best.kind === 'denial' && each.kind !== 'denial' ? each : best));
}

function endpointsOf({ line, headers = {} }: JournaledCall): string[] {
  const [method, path] = line?.split(/[ ?]/) ?? [];
  return method && path ? [readModelPath(method, path, headers).endpoint] : ENDPOINTS;
}
