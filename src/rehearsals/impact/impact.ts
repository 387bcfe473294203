// What a new project would have made of the calls that went out lately.
import {
  evaluateJournaled,
  hostedAuthority,
  parseJson,
  stepAuthority,
  type Authority,
  type JournaledCall,
} from '../../gateway/index.js';
import type { JsonObject } from '../../platform/index.js';
import { grantsCover, parseCall, type Hydrated } from '../../projects/index.js';
import { MAX_ENTRIES, MAX_RUNS, type CallGroup } from './impact.store.js';

export interface AffectedCalls {
  holder: string;
  uses: string;
  calls: number;
  /** Of a denial. */
  code?: string;
}

export interface Impact {
  calls: number;
  sampled: boolean;
  denied: AffectedCalls[];
  unapproved: AffectedCalls[];
  unusedGrants: { agent: string; grant: string }[];
}

/** Each call is judged under both snapshots, so only what the change itself brings about is reported. */
export async function impactOf(
  groups: CallGroup[],
  current: Hydrated | null,
  proposed: Hydrated,
): Promise<Impact> {
  const { runs = 0, entries = 0 } = groups[0] ?? {};
  const impact: Impact = {
    calls: groups.reduce((sum, { calls }) => sum + calls, 0),
    sampled: runs >= MAX_RUNS || entries >= MAX_ENTRIES,
    denied: [],
    unapproved: [],
    unusedGrants: findUnused(groups, proposed),
  };
  for (const group of groups) {
    const { uses, calls, details, bodies } = group;
    const [before, after] = [authorityOf(current, group), authorityOf(proposed, group)];
    const affected = { holder: after.holder, uses, calls };
    const judge = async (call: JournaledCall) => {
      const [was, is] = [await evaluateJournaled(before, call), await evaluateJournaled(after, call)];
      return { was, is, code: is.kind === 'denial' && was.kind !== 'denial' ? is.code : null };
    };
    const { was, is, code } = await judge({ uses });
    if (code) impact.denied.push({ ...affected, code });
    if (is.kind === 'denial') continue;
    if (was.kind === 'tool' && is.kind === 'tool' && was.gate && !is.gate) impact.unapproved.push(affected);
    impact.sampled ||= bodies.length < calls;
    const counts = new Map<string, number>();
    for (const [index, body] of bodies.entries()) {
      const facts = JSON.parse(details[index] ?? '') as JournaledCall;
      const { code } = await judge({ ...facts, args: (parseJson(body.toString()) ?? {}) as JsonObject });
      if (code) counts.set(code, (counts.get(code) ?? 0) + 1);
    }
    for (const [code, calls] of counts) impact.denied.push({ ...affected, calls, code });
  }
  return impact;
}

function authorityOf(snapshot: Hydrated | null, { agent, workflow, step }: CallGroup): Authority {
  if (agent !== null) return hostedAuthority(snapshot, agent, workflow);
  const named = snapshot?.graph.workflows[workflow ?? '']?.steps.find(({ id }) => id === step);
  return stepAuthority(snapshot, workflow ?? '', { step: step ?? '', agent: named?.agent ?? null });
}

/** An agent that made no call at all may only be new, so its grants are left out. */
function findUnused(groups: CallGroup[], proposed: Hydrated): Impact['unusedGrants'] {
  return Object.entries(proposed.graph.agents).flatMap(([agent, { tools }]) => {
    const own = groups.filter((group) => authorityOf(proposed, group).agentName === agent);
    const made = own.flatMap(({ uses }) => parseCall(uses) ?? []);
    const unused =
      own.length > 0 ? tools.filter((grant) => !made.some((call) => grantsCover([grant], call))) : [];
    return unused.map((grant) => ({ agent, grant }));
  });
}
