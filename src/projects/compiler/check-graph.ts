import { policyOf, type AgentSpec, type ProjectGraph, type Tool } from '../graph/graph.js';
import { findLiteralSecrets } from '../graph/literal-secrets.js';
import { modelOf, modelsOf } from '../graph/models.js';
import { priceOf } from '../graph/prices.js';
import { methodInName, routeOf, shapeOf } from '../graph/routes.js';
import type { Site } from '../graph/sites.js';
import { routePath } from './fields.js';
import type { Report } from './report.js';

/** Checks what only shows once the defaults and the overlay are in. */
export function checkGraph(graph: ProjectGraph, report: Report): void {
  for (const [name, tool] of Object.entries(graph.tools)) checkRoutes(name, tool, report);
  for (const [name, tool] of Object.entries(graph.tools)) checkAuth(name, tool, report);
  checkPrices(graph, report);
  for (const [name, agent] of Object.entries(graph.agents)) checkModelFields(name, agent, report);
  for (const { site, message } of findLiteralSecrets(graph)) report.fault(site, 'LITERAL_SECRET', message);
}

export function checkLoopsHaveModels({ agents }: ProjectGraph, report: Report): void {
  for (const [name, { instructions, model }] of Object.entries(agents)) {
    if (instructions === undefined || model !== undefined) continue;
    report.fault(
      { kind: 'Agent', name, path: ['model'] },
      'INVALID_FIELD',
      'A model loop needs one, here or in defaults.model.',
    );
  }
}

function checkModelFields(name: string, agent: AgentSpec, report: Report): void {
  const isLoop = agent.instructions !== undefined;
  for (const key of isLoop ? (['vendorTools'] as const) : (['api', 'reasoningEffort'] as const)) {
    if (agent[key] === undefined) continue;
    const place = isLoop ? 'in a model loop, which offers only its "tools"' : 'outside a model loop';
    report.fault(
      { kind: 'Agent', name, path: [key] },
      'INVALID_FIELD',
      `This does nothing ${place}. Remove it.`,
    );
  }
}

/** A request to a tool's URL has to be one operation, or the two routes to it could get two verdicts. */
function checkRoutes(name: string, { type, operations = {} }: Tool, report: Report): void {
  if (type !== 'http') return;
  const taken = new Map<string, string>();
  for (const [operation, declared] of Object.entries(operations)) {
    const site: Site = { kind: 'Tool', name, path: ['operations', operation] };
    const { method, path, body } = routeOf(operation, declared);
    const shape = shapeOf(method, path);
    const twin = taken.get(shape);
    taken.set(shape, operation);
    if (twin)
      report.fault(site, 'INVALID_FIELD', `${method} ${path} is the operation "${twin}" too. Keep one.`);
    if (!routePath.safeParse(path).success)
      report.fault(site, 'INVALID_FIELD', 'Its name makes no path. Give it a "path".');
    if (body && (method === 'GET' || method === 'HEAD'))
      report.fault(site, 'INVALID_FIELD', `A ${method} has no body. Remove "body".`);
    if (!declared.method && !methodInName(operation))
      report.warn(site, `It names no method, so it is POST ${path}.`);
  }
}

function checkAuth(name: string, tool: Tool, report: Report): void {
  if (tool.type !== 'http' || !tool.http.auth) return;
  const header = Object.keys(tool.http.headers).find((each) => each.toLowerCase() === 'authorization');
  if (!header) return;
  const site: Site = { kind: 'Tool', name, path: ['http', 'headers', header] };
  report.fault(site, 'INVALID_FIELD', 'http.auth sets this header. Keep one of the two.');
}

function checkPrices(graph: ProjectGraph, report: Report): void {
  const hasBudget = (holder: { policy?: string }): boolean =>
    policyOf(graph, holder)?.execution.maxTotalCostUsd !== undefined;
  const inBudgetedWorkflow = new Set(
    Object.values(graph.workflows).flatMap((workflow) =>
      hasBudget(workflow) ? workflow.steps.map(({ agent }) => agent) : [],
    ),
  );
  const priced = new Set<string>();
  for (const [name, agent] of Object.entries(graph.agents)) {
    if (!hasBudget(agent) && !inBudgetedWorkflow.has(name)) continue;
    for (const modelName of modelsOf(agent)) {
      const model = modelOf(graph, modelName);
      if (!model || priced.has(modelName) || priceOf(model)) priced.add(modelName);
      else {
        report.fault(
          { kind: 'Agent', name, path: [modelName === agent.model ? 'model' : 'models'] },
          'PRICE_UNKNOWN',
          `It runs under a cost budget, but ${modelName} has no known price. Give its provider ` +
            `"pricing: { ${model.id}: { inputUsdPerMillion: ..., outputUsdPerMillion: ... } }".`,
        );
      }
    }
  }
}
