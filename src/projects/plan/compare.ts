import { sha256 } from '../../platform/pure.js';
import type { Hydrated } from '../artifacts/hydrate.js';
import { policyOf, tableOf } from '../graph/graph.js';
import type { AgentSpec, ProjectGraph, SchemaRef, Step, Table, Workflow } from '../graph/graph.js';
import type { Kind } from '../graph/sites.js';
import { textOf, type Linked } from '../schemas/link.js';
import { narrows } from '../schemas/narrows.js';
import { SchemaValidator } from '../schemas/schema-validator.js';
import { impliedBy, NO_POLICY, policyRule } from './policy-rules.js';
import { providerRule } from './provider-rules.js';
import { reroutingRule } from './rerouting.js';
import { RiskList } from './risk-list.js';
import { Severity, type Risk } from './risk.js';
import {
  allowance,
  always,
  anyChange,
  below,
  ceiling,
  describes,
  entries,
  fields,
  finding,
  members,
  never,
  optional,
  safestWhen,
  same,
  type Finding,
  type Rule,
} from './rules.js';
import { toolRule } from './tool-rules.js';

const { LOW, MEDIUM, HIGH } = Severity;

type Side = Pick<Hydrated, 'graph' | 'validator'>;

/** What changes from one snapshot to the next, by resource. With nothing before, everything is new. */
export function compareSnapshots(current: Side | null, next: Side): Risk[] {
  const before = current ?? nothing(next.graph.name);
  const schema = schemaRule(before, next);
  const policy = policySwapRule(before, next);
  const withSchema: Rule<{ schema: SchemaRef } | undefined> = (had, has) =>
    below('schema', schema(had?.schema, has?.schema));
  const list = new RiskList();
  function each<T>(kind: Kind, had: Table<T>, has: Table<T>, rule: Rule<T | undefined>): void {
    for (const name of Object.keys({ ...had, ...has }).sort()) {
      if (!list.isFull) list.add(`${kind} "${name}"`, rule(had[name], has[name]));
    }
  }

  const [was, is] = [before.graph, next.graph];
  list.add(`Project "${is.name}"`, [
    ...below('name', describes(was.name, is.name)),
    ...below('providers.models', entries(providerRule)(was.providers, is.providers)),
  ]);
  each('Agent', was.agents, is.agents, optional('resource', HIGH, HIGH, agentRule(withSchema, policy)));
  const rerouted = reroutingRule(was, is);
  for (const name of Object.keys(is.agents).sort()) list.add(`Agent "${name}"`, rerouted(name));
  each('Tool', was.tools, is.tools, optional('resource', HIGH, LOW, toolRule(schema)));
  // A policy has force only where it is named, and it is judged there when that changes.
  each('Policy', was.policies, is.policies, optional('resource', LOW, LOW, policyRule));
  each(
    'Workflow',
    was.workflows,
    is.workflows,
    optional('resource', HIGH, HIGH, workflowRule(withSchema, policy)),
  );
  return list.risks;
}

function nothing(name: string): Side {
  const none = tableOf<never>([]);
  const graph: ProjectGraph = {
    name,
    providers: none,
    agents: none,
    tools: none,
    policies: none,
    workflows: none,
  };
  return { graph, validator: new SchemaValidator({}) };
}

/** Compares what two refs pin. The refs may be equal while the files are not. */
function schemaRule(before: Side, after: Side): Rule<SchemaRef | undefined> {
  const verdicts = new Map<string, Finding[]>();
  const digests = new Map<Linked | null, string>();
  const digestOf = (linked: Linked | null): string | undefined => {
    if (linked && !digests.has(linked)) digests.set(linked, sha256(textOf(linked)));
    return digests.get(linked);
  };
  return (hadRef, hasRef) => {
    const [had, has] = [before.validator.linked(hadRef), after.validator.linked(hasRef)];
    const [hadDigest, hasDigest] = [digestOf(had), digestOf(has)];
    if (hadDigest === hasDigest) return describes(hadRef, hasRef);
    const key = `${hadDigest} ${hasDigest}`;
    const found = verdicts.get(key) ?? [changedSchema(had, has)];
    verdicts.set(key, found);
    return found;
  };
}

function changedSchema(had: Linked | null, has: Linked | null): Finding {
  const judged = (severity: Severity, what: string): Finding =>
    finding(severity, 'schema', what, had?.document, has?.document);
  if (!had) return judged(LOW, 'is added');
  if (!has) return judged(HIGH, 'is removed');
  const isSafe = had.draft === has.draft && narrows(had.document, has.document);
  return isSafe ? judged(LOW, 'accepts nothing new') : judged(HIGH, 'may be looser');
}

/** Naming another policy is judged by what the two policies say. */
function policySwapRule(before: Side, after: Side): Rule<string | undefined> {
  return (had, has) => {
    if (had === has) return [];
    const old = policyOf(before.graph, { policy: had }) ?? NO_POLICY;
    return [...describes(had, has), ...policyRule(old, policyOf(after.graph, { policy: has }) ?? NO_POLICY)];
  };
}

const furtherModels: Rule<string[]> = (before, after) => {
  const found = members('model', before, after, { toGain: never, toLose: always });
  if (after.length > before.length) return found;
  // Each that it gains takes the place of one that it loses.
  return found.map((change) => (change.severity === HIGH ? { ...change, severity: MEDIUM } : change));
};

function agentRule(withSchema: Rule<AgentSpec['input']>, policy: Rule<string | undefined>): Rule<AgentSpec> {
  return fields<AgentSpec>({
    description: describes,
    model: optional<string>('model', HIGH, LOW, anyChange(MEDIUM, 'model')),
    models: furtherModels,
    vendorTools: (before = [], after = []) =>
      members('grant', before, after, { toGain: never, toLose: always }),
    api: anyChange(MEDIUM, 'model'),
    reasoningEffort: anyChange(MEDIUM, 'model'),
    policy,
    tools: (before, after) => members('grant', before, after, { toGain: impliedBy(before), toLose: always }),
    agents: (before = [], after = []) => members('grant', before, after, { toGain: never, toLose: always }),
    input: withSchema,
    output: withSchema,
    // Without them the grants go to hosted code, and with them that code loses its grants.
    instructions: optional<string>('instructions', HIGH, HIGH, anyChange(MEDIUM, 'instructions')),
    // They change what the code does, and nothing of what it may do.
    env: (had = {}, has = {}) => entries<string>(anyChange(MEDIUM, 'variable'))(had, has),
    constraints: fields<AgentSpec['constraints']>({
      timeoutSeconds: allowance('budget'),
      memoryMib: allowance('budget'),
      maxIterations: ceiling('budget'),
      requireStructuredOutput: safestWhen(true, 'schema'),
    }),
  });
}

const steps: Rule<Step[]> = (before, after) => {
  const byId = (list: Step[]): Table<Step> => tableOf(list.map((step) => [step.id, step]));
  const [had, has] = [byId(before), byId(after)];
  const order = (list: Step[]): string[] => list.map(({ id }) => id).filter((id) => id in had && id in has);
  return [
    ...entries<Step>(anyChange(HIGH, 'workflow'))(had, has),
    ...(same(order(before), order(after))
      ? []
      : [finding(HIGH, 'workflow', 'run in another order', order(before), order(after))]),
  ];
};

function workflowRule(input: Rule<Workflow['input']>, policy: Rule<string | undefined>): Rule<Workflow> {
  return fields<Workflow>({
    description: describes,
    policy,
    input,
    steps,
    output: anyChange(HIGH, 'workflow'),
  });
}
