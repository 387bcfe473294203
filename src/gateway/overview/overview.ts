import { readPage, type Page, type PageRequest } from '../../platform/database/index.js';
import {
  callName,
  isModelLoop,
  modelsOf,
  operationNames,
  parseGrant,
  policyOf,
  type Hydrated,
} from '../../projects/index.js';
import { stepAuthority, type Authority } from '../policy/authority.js';
import { evaluateName } from '../policy/evaluate.js';
import { HolderKind, type GrantedCall, type Holder } from './overview.graphql.js';

type Key = `${'agent' | 'workflow'}:${string}`;

/** Who may call what: the agents by name, and then the workflows. Each verdict is the evaluator's own. */
export async function listHolders(snapshot: Hydrated, page: PageRequest): Promise<Page<Holder>> {
  const { agents, workflows } = snapshot.graph;
  const keys = [
    ...Object.keys(agents).map((name): Key => `agent:${name}`),
    ...Object.keys(workflows).map((name): Key => `workflow:${name}`),
  ].sort();
  const { nodes, pageInfo } = await readPage<Key>(
    page,
    { of: (key) => key, accepts: (cursor) => /^(agent|workflow):/.test(cursor) },
    async (after, limit) => keys.filter((key) => key > (after ?? '')).slice(0, limit),
  );
  return { nodes: nodes.flatMap((key) => holderOf(snapshot, key) ?? []), pageInfo };
}

function holderOf(snapshot: Hydrated, key: Key): Holder | undefined {
  const { graph } = snapshot;
  const [kind, name = ''] = key.split(':');
  const [agent, workflow] = [graph.agents[name], graph.workflows[name]];
  if (kind === 'agent' && agent) {
    const policy = policyOf(graph, agent);
    const rulebooks = policy ? [{ name: agent.policy ?? '', policy, over: 'agent' as const }] : [];
    return {
      kind: isModelLoop(agent) ? HolderKind.MODEL_LOOP : HolderKind.HOSTED_AGENT,
      name,
      description: agent.description,
      models: modelsOf(agent),
      policy: agent.policy,
      calls: callsOf(snapshot, {
        snapshot,
        holder: `Agent "${name}"`,
        agent,
        grants: agent.tools,
        rulebooks,
      }),
    };
  }
  if (!workflow) return undefined;
  const steps = workflow.steps.map(({ id, agent = null }) => ({
    id,
    authority: stepAuthority(snapshot, name, { step: id, agent }),
  }));
  return {
    kind: HolderKind.WORKFLOW,
    name,
    description: workflow.description,
    models: [...new Set(steps.flatMap(({ authority: { agent } }) => (agent ? modelsOf(agent) : [])))],
    policy: workflow.policy,
    calls: steps.flatMap(({ id, authority }) =>
      callsOf(snapshot, authority).map((call) => ({ ...call, step: id })),
    ),
  };
}

function callsOf(snapshot: Hydrated, authority: Authority): GrantedCall[] {
  const samples = new Map(authority.grants.flatMap((grant) => samplesOf(snapshot, authority, grant)));
  return [...samples].map(([uses, sample]) => {
    const verdict = evaluateName(authority, sample, []);
    if (verdict.kind === 'denial')
      return { uses, effects: [], needsApproval: false, denial: verdict.message };
    return { uses, effects: verdict.operation.effects, needsApproval: verdict.gate !== null };
  });
}

/** The calls that a grant covers, each as it is shown and as it is put to the evaluator. */
function samplesOf({ graph }: Hydrated, { agent, rulebooks }: Authority, grant: string): [string, string][] {
  const { tool: name, operation } = parseGrant(grant);
  const tool = graph.tools[name];
  const call = (operation: string): string => callName({ tool: name, operation });
  const exactly = (uses: string): [string, string] => [uses, uses];
  if (!tool || operation !== undefined) return [exactly(grant)];
  if (tool.operations || (agent && isModelLoop(agent))) return operationNames(tool).map(call).map(exactly);
  // An open tool has no end of operations. One that no rule names stands for all but those that one does.
  const named = rulebooks
    .flatMap(({ policy }) => [...policy.approvals.requiredFor, ...Object.keys(policy.hitl.interruptOn)])
    .filter((entry) => entry.startsWith(call('')));
  const families: [string, string][] =
    tool.type === 'http'
      ? [
          ['get.*', 'get.*'],
          ['*', 'post.*'],
        ]
      : [['*', '*']];
  return [
    ...named.map(exactly),
    ...families.map(([shown, sample]): [string, string] => [call(shown), call(sample)]),
  ];
}
