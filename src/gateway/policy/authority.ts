import { hostedAgentOf, policyOf, type AgentSpec, type Hydrated, type Policy } from '../../projects/index.js';

/** A policy, and whose spend it is measured against: the agent's own, or its whole workflow's. */
export interface Rulebook {
  name: string;
  policy: Policy;
  over: 'agent' | 'workflow';
}

/** What one caller may do, by the snapshot that its run is pinned to. */
export interface Authority {
  snapshot: Hydrated | null;
  /** Who it is, as a denial's message begins. */
  holder: string;
  /** Null for a workflow's own step, and for an agent that the snapshot does not know. */
  agent: AgentSpec | null;
  /** The name of the Agent that holds its grants, or would. A workflow's own step has none. */
  agentName?: string;
  grants: readonly string[];
  /** A call has to pass all of them. */
  rulebooks: Rulebook[];
}

/** Of an agent's code. It has none without a snapshot, or without an Agent of its name in it. */
export function hostedAuthority(snapshot: Hydrated | null, name: string, workflow: string | null): Authority {
  const agent = snapshot && hostedAgentOf(snapshot.graph, name);
  return {
    ...authorityOf(snapshot, `Agent "${name}"`, agent, agent?.tools ?? [], workflow),
    agentName: name,
  };
}

/** Of a workflow's step: a model loop, or with no agent the one call that the step names. */
export function stepAuthority(
  snapshot: Hydrated | null,
  workflow: string,
  { step, agent: name }: { step: string; agent: string | null },
): Authority {
  const agent = name === null ? null : (snapshot?.graph.agents[name] ?? null);
  const uses = snapshot?.graph.workflows[workflow]?.steps.find(({ id }) => id === step)?.uses;
  const holder = name === null ? `Step "${step}"` : `Agent "${name}"`;
  const grants = agent?.tools ?? (uses ? [uses] : []);
  return { ...authorityOf(snapshot, holder, agent, grants, workflow), agentName: name ?? undefined };
}

function authorityOf(
  snapshot: Hydrated | null,
  holder: string,
  agent: AgentSpec | null,
  grants: readonly string[],
  workflow: string | null,
): Authority {
  const rulebookOf = (owner: { policy?: string } | null | undefined, over: Rulebook['over']): Rulebook[] => {
    const policy = snapshot && owner && policyOf(snapshot.graph, owner);
    return policy ? [{ name: owner.policy ?? '', policy, over }] : [];
  };
  const flow = workflow === null ? null : snapshot?.graph.workflows[workflow];
  const rulebooks = [...rulebookOf(flow, 'workflow'), ...rulebookOf(agent, 'agent')];
  return { snapshot, holder, agent, grants, rulebooks };
}
