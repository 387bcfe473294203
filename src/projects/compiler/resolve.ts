import { DEFAULT_ENVIRONMENT } from '../../access/pure.js';
import { suggest } from '../../platform/pure.js';
import { tableOf } from '../graph/graph.js';
import type { AgentSpec, OperationSpec, Policy, ProjectGraph, Step, Table, Tool } from '../graph/graph.js';
import type { Kind } from '../graph/sites.js';
import { soundOnes, type Resources } from './load.js';
import { movedProvider, movedTool } from './overlay-urls.js';
import type { Report } from './report.js';
import type { Specs } from './specs.js';

const DEFAULT_MAX_ITERATIONS = 8;
const NO_RETRY = { maxAttempts: 1, backoff: 'exponential' } as const;

type Defaults = Specs['Project']['defaults'];
type Overrides = Specs['Environment']['overrides'];

/** A list whose order and repeats mean nothing, in the one form that its digest needs. */
const setOf = <T extends string>(items: readonly T[]): T[] => [...new Set(items)].sort();

/** Fills the defaults, and lays the target's overlay over them. */
export function resolveGraph(resources: Resources, environment: string, report: Report): ProjectGraph {
  const [[name = '', project = null] = []] = resources.Project;
  const defaults = project?.defaults ?? {};
  const overrides = overridesFor(resources, name, environment, report);
  const all = <K extends Kind, T>(kind: K, resolve: (spec: Specs[K], name: string) => T): Table<T> =>
    tableOf([...soundOnes(resources, kind)].map(([name, spec]) => [name, resolve(spec, name)]));
  return {
    name,
    providers: tableOf(
      Object.entries(project?.providers.models ?? {}).map(([namespace, provider]) => [
        namespace,
        movedProvider(provider, overrides?.providers.models[namespace]),
      ]),
    ),
    agents: all('Agent', (spec, name) => resolveAgent(spec, defaults, overrides?.agents[name])),
    tools: all('Tool', (spec, name) => movedTool(resolveTool(spec), overrides?.tools[name])),
    policies: all('Policy', (spec, name) => resolvePolicy(spec, overrides?.policies[name])),
    workflows: all('Workflow', (spec) => ({
      ...spec,
      policy: spec.policy ?? defaults.policy,
      steps: spec.steps as Step[],
    })),
  };
}

function overridesFor(
  resources: Resources,
  project: string,
  environment: string,
  report: Report,
): Overrides | undefined {
  const { Environment: overlays, unread } = resources;
  // A misspelt overlay would otherwise leave production with the settings meant for development.
  if (
    overlays.size > 0 &&
    environment !== DEFAULT_ENVIRONMENT &&
    !overlays.has(environment) &&
    !unread.has(environment)
  ) {
    report.fault(
      { kind: 'Project', name: project, path: [] },
      'OVERLAY_NOT_FOUND',
      `It has overlays, but no Environment named "${environment}". Add one, even an empty one. ${suggest(environment, [...overlays.keys()])}`,
    );
  }
  return overlays.get(environment)?.overrides;
}

function resolveAgent(
  spec: Specs['Agent'],
  defaults: Defaults,
  override?: Overrides['agents'][string],
): AgentSpec {
  const env = { ...spec.env, ...override?.env };
  return {
    ...spec,
    env: Object.keys(env).length > 0 ? env : undefined,
    model: override?.model ?? spec.model ?? defaults.model,
    models: setOf(spec.models),
    vendorTools: spec.vendorTools?.length ? setOf(spec.vendorTools) : undefined,
    policy: spec.policy ?? defaults.policy,
    tools: setOf(spec.tools),
    agents: spec.agents.length > 0 ? setOf(spec.agents) : undefined,
    constraints: {
      requireStructuredOutput: false,
      ...(spec.instructions !== undefined && { maxIterations: DEFAULT_MAX_ITERATIONS }),
      ...spec.constraints,
      ...override?.constraints,
    },
  };
}

function resolveTool(spec: Specs['Tool']): Tool {
  const declared: Table<OperationSpec> | undefined =
    spec.operations ?? (spec.type === 'web' ? { get: { effects: [], safety: {} } } : undefined);
  const operations =
    declared &&
    tableOf(
      Object.entries(declared).map(([name, operation]) => [
        name,
        { ...operation, effects: setOf(operation.effects) },
      ]),
    );
  const tool = { ...spec, operations, retry: spec.retry ?? NO_RETRY };
  return tool.type === 'web' ? { ...tool, web: { hosts: setOf(tool.web.hosts) } } : tool;
}

function resolvePolicy(spec: Specs['Policy'], override?: Overrides['policies'][string]): Policy {
  const { execution, approvals, effects, hitl } = spec;
  const interrupts = Object.entries(hitl.interruptOn);
  return {
    execution: { requireStructuredOutput: false, ...execution, ...override?.execution },
    approvals: {
      requireAllTools: false,
      ...approvals,
      ...override?.approvals,
      requireSecondKey: (override?.approvals.requireSecondKey ?? approvals.requireSecondKey) || undefined,
      requiredFor: setOf([...approvals.requiredFor, ...(override?.approvals.requiredFor ?? [])]),
    },
    effects: effects && {
      permit: setOf(effects.permit),
      permitWithApproval: setOf(effects.permitWithApproval),
    },
    hitl: {
      ...hitl,
      interruptOn: tableOf(
        interrupts.map(([tool, rule]) => [tool, { ...rule, allowedDecisions: setOf(rule.allowedDecisions) }]),
      ),
    },
  };
}
