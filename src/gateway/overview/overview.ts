import { readPage, type Page, type PageRequest } from '../../platform/database/index.js';
import {
  callName,
  isModelLoop,
  modelOf,
  modelsOf,
  operationNames,
  parseGrant,
  policyOf,
  type AgentSpec,
  type Hydrated,
} from '../../projects/index.js';
import { coversCall, coversModel } from '../../runs/index.js';
import { stepAuthority, type Authority } from '../policy/authority.js';
import { evaluateName } from '../policy/evaluate.js';
import { HolderKind, type GrantedCall, type Holder } from './overview.graphql.js';

type Key = `${'agent' | 'workflow'}:${string}`;

/** Who may call what: the agents by name, and then the workflows. Each verdict is the evaluator's own. */
export async function listHolders(
  snapshot: Hydrated,
  revoked: string[],
  page: PageRequest,
): Promise<Page<Holder>> {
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
  return { nodes: nodes.flatMap((key) => holderOf(snapshot, revoked, key) ?? []), pageInfo };
}

function holderOf(snapshot: Hydrated, revoked: string[], key: Key): Holder | undefined {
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
      ...reachOf(snapshot, revoked, [agent]),
      policy: agent.policy,
      calls: callsOf(snapshot, revoked, {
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
    ...reachOf(
      snapshot,
      revoked,
      steps.flatMap(({ authority }) => authority.agent ?? []),
    ),
    policy: workflow.policy,
    calls: steps.flatMap(({ id, authority }) =>
      callsOf(snapshot, revoked, authority).map((call) => ({ ...call, step: id })),
    ),
  };
}

/** What these agents may use, besides tools. */
function reachOf(
  { graph }: Hydrated,
  revoked: string[],
  specs: AgentSpec[],
): Pick<Holder, 'models' | 'revokedModels' | 'vendorTools' | 'agents'> {
  const all = (of: (spec: AgentSpec) => string[] | undefined): string[] => [
    ...new Set(specs.flatMap((spec) => of(spec) ?? [])),
  ];
  const models = all(modelsOf);
  return {
    models,
    revokedModels: models.filter((name) =>
      revoked.some((target) => coversModel(target, name, modelOf(graph, name)?.id ?? name)),
    ),
    vendorTools: all(({ vendorTools }) => vendorTools),
    agents: all(({ agents }) => agents),
  };
}

function callsOf(snapshot: Hydrated, revoked: string[], authority: Authority): GrantedCall[] {
  const samples = new Map(authority.grants.flatMap((grant) => samplesOf(snapshot, authority, grant)));
  const shown = [...samples.keys()];
  const covers = (target: string, uses: string): boolean => {
    const { tool, operation = '*' } = parseGrant(uses);
    return coversCall(target, { tool, operation }, snapshot.graph.tools[tool]);
  };
  return [...samples].map(([uses, sample]) => {
    const isRevoked = revoked.some((target) => covers(target, uses));
    // A `*` stands for what is not listed before it, so a part belongs to the first name that covers it.
    const isPart = (target: string): boolean =>
      target.startsWith('tool.') && shown.find((each) => covers(each, target)) === uses;
    const call = { uses, revoked: isRevoked, revokedParts: isRevoked ? [] : revoked.filter(isPart) };
    const verdict = evaluateName(authority, sample, []);
    if (verdict.kind === 'denial')
      return { ...call, effects: [], needsApproval: false, denial: verdict.message };
    return { ...call, effects: verdict.operation.effects, needsApproval: verdict.gate !== null };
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
