import type { JsonObject } from '../../platform/index.js';
import type { Authority } from './authority.js';
import { evaluate, evaluateName, type Circumstances, type Verdict } from './evaluate.js';

/** For a verdict that rests on the snapshot alone. */
export const UNHINDERED: Circumstances = { revoked: [], spent: { agent: 0, workflow: 0 } };

/** One of each vendor's API, since a call's name does not say which it went to. */
const ENDPOINTS = ['chat/completions', 'messages', ':generateContent'];

/** Judges a call by its name in a journal, and a tool's by its arguments too if they are given. */
export async function evaluateJournaled(
  authority: Authority,
  uses: string,
  args?: JsonObject,
): Promise<Verdict> {
  const [, kind, name = ''] = /^(model|list)\.(.*)$/s.exec(uses) ?? [];
  if (kind === 'list') return evaluate(authority, { kind: 'listing', tool: name, args: {} }, UNHINDERED);
  if (kind !== 'model')
    return args
      ? evaluate(authority, { kind: 'tool', uses, args }, UNHINDERED)
      : evaluateName(authority, uses, []);
  const verdicts = await Promise.all(
    ENDPOINTS.map((endpoint) => evaluate(authority, { kind, endpoint, args: { model: name } }, UNHINDERED)),
  );
  return verdicts.reduce((best, each) => (best.kind === 'denial' && each.kind !== 'denial' ? each : best));
}
