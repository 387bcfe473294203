import { Session } from 'node:inspector/promises';
import { EVERY_FIELD, ORDER_SCHEMA, projectOf } from '../../../test/support/project.js';
import { hydrateFrom } from '../artifacts/hydrate.js';
import { buildProject, hydrateProject, loadProject } from '../compiler/compile.js';
import { compareSnapshots } from './compare.js';

type Edit = (project: any) => unknown;

function snapshotWith(...edits: Edit[]) {
  const project = structuredClone({ ...EVERY_FIELD, order: ORDER_SCHEMA });
  for (const edit of edits) edit(project);
  const loaded = loadProject(projectOf(project, { 'order.json': JSON.stringify(project.order ?? true) }));
  // A stored snapshot may lack a file that it names.
  return hydrateFrom(buildProject(project.order ? loaded : { ...loaded, schemas: {} }, 'default'));
}

/** The highest severity of an edit, made after the one that sets the scene. */
function severityOf(edit: Edit, scene: Edit = () => undefined) {
  const risks = compareSnapshots(snapshotWith(scene), snapshotWith(scene, edit));
  return ['HIGH', 'MEDIUM', 'LOW'].find((level) => risks.some(({ severity }) => severity === level));
}

const refund = (p: any) => p.tools.shop.operations.refund;

it.each<[string, Edit, Edit?]>([
  ['a new grant', (p) => p.agents.coder.tools.push('crm')],
  ['an agent that it may newly start', (p) => (p.agents.coder.agents = ['coder'])],
  ["a vendor's own tool", (p) => (p.agents.coder.vendorTools = ['web_search'])],
  ['a grant widened to the whole tool', (p) => (p.agents.coder.tools = ['shop'])],
  ['a new effect of an operation', (p) => refund(p).effects.push('mail')],
  ['an effect that an operation no longer declares', (p) => (refund(p).effects = [])],
  ['a newly permitted effect', (p) => (p.policies.main.effects.permit = ['docs'])],
  ['an effect newly permitted with approval', (p) => p.policies.main.effects.permitWithApproval.push('mail')],
  ['effects no longer checked', (p) => delete p.policies.main.effects],
  ['a new operation', (p) => (p.tools.shut.operations.x = {})],
  [
    'an operation removed, whose requests then fit another',
    (p) => delete p.tools.shop.operations.vip,
    (p) => (p.tools.shop.operations.vip = { method: 'POST', path: '/orders/vip/refund' }),
  ],
  ['a manifest reopened', (p) => delete p.tools.shut.operations],
  ['requiredFor removed', (p) => delete p.policies.main.approvals.requiredFor],
  ['requireAllTools removed', (p) => delete p.policies.main.approvals.requireAllTools],
  [
    'requireSecondKey removed',
    (p) => delete p.policies.main.approvals.requireSecondKey,
    (p) => (p.policies.main.approvals.requireSecondKey = true),
  ],
  ['interruptOn removed', (p) => delete p.policies.main.hitl.interruptOn],
  [
    'an approval for an effect removed',
    (p) => (p.policies.main.effects.permitWithApproval = []),
    (p) => p.policies.main.effects.permit.push('money.send'),
  ],
  ['requiresApproval turned off', (p) => (refund(p).safety.requiresApproval = false)],
  [
    'an approval that may now edit',
    (p) => p.policies.main.hitl.interruptOn.shop.allowedDecisions.push('edit'),
  ],
  ['an approval that waits longer', (p) => p.policies.main.approvals.timeoutSeconds++],
  ['a schema file loosened', (p) => (p.order.required = [])],
  ['a schema file gone', (p) => delete p.order],
  ['a schema removed', (p) => delete p.agents.coder.output],
  ['a false schema removed', (p) => delete refund(p).schema, (p) => (refund(p).schema = false)],
  ['structured output no longer required', (p) => delete p.agents.coder.constraints.requireStructuredOutput],
  ['a tool newly trusted', (p) => (p.tools.shop.safety.trusted = true)],
  ['an open tool newly without side effects', (p) => (p.tools.crm.safety = { sideEffects: false })],
  [
    'a tool closed, with a trusted operation',
    (p) => (p.tools.crm.operations = { x: { safety: { trusted: true } } }),
  ],
  ['an operation newly idempotent', (p) => (refund(p).idempotent = true)],
  ['a cost budget raised', (p) => p.policies.main.execution.maxTotalCostUsd++],
  [
    'a budget of zero removed',
    (p) => delete p.policies.main.execution.maxTotalCostUsd,
    (p) => (p.policies.main.execution.maxTotalCostUsd = 0),
  ],
  ['a time budget removed', (p) => delete p.policies.main.execution.maxWallClockSeconds],
  ['a timeout raised', (p) => p.agents.coder.constraints.timeoutSeconds++],
  ['a first timeout', (p) => (p.agents.x.constraints = { timeoutSeconds: 3600 }), (p) => (p.agents.x = {})],
  ['a first amount of memory', (p) => (p.agents.coder.constraints.memoryMib = 4096)],
  ['iterations raised to the default', (p) => delete p.agents.writer.constraints],
  ['more attempts', (p) => p.tools.shop.retry.maxAttempts++],
  ['writes to the cache made free', (p) => (p.providers.ai.pricing.small.cacheWriteUsdPerMillion = 0)],
  ['a fast tier at no extra cost', (p) => (p.providers.ai.pricing.small.fastMultiplier = 1)],
  ['a price lowered', (p) => (p.providers.ai.pricing.small.outputUsdPerMillion = 0)],
  ['a policy dropped by an agent', (p) => delete p.agents.coder.policy],
  ['a laxer policy for a workflow', (p) => ((p.policies.lax = {}), (p.workflows.flow.policy = 'lax'))],
  ['a changed base URL', (p) => (p.tools.shop.http.baseUrl += '2')],
  ['a changed MCP URL', (p) => (p.tools.crm.mcp.url += '2')],
  ["a changed provider's URL", (p) => delete p.providers.ai.baseUrl],
  ['a new host', (p) => (p.tools.docs.web.hosts = ['*example.com'])],
  ['a changed method', (p) => (refund(p).method = 'PUT')],
  ['a changed path', (p) => (refund(p).path = '/all')],
  ['a changed secret in a header', (p) => (p.tools.shop.http.headers.Authorization = 'Bearer env:ROOT')],
  ["a changed provider's secret", (p) => (p.providers.ai.apiKeyFrom = 'env:OTHER')],
  ['a tool of another type', (p) => (p.tools.crm = { type: 'mock' })],
  ['instructions removed', (p) => (p.agents.writer = { model: 'mock/m' })],
  [
    'instructions given to a hosted agent',
    (p) => (p.agents.x.instructions = 'Go.'),
    (p) => (p.agents.x = { model: 'mock/m' }),
  ],
  ['a first model', (p) => (p.agents.x.model = 'mock/m'), (p) => (p.agents.x = {})],
  ['one more model', (p) => p.agents.coder.models.push('mock/more')],
  ['an Agent removed', (p) => delete p.agents.coder],
  ['a Workflow removed', (p) => delete p.workflows.flow],
  ['a new Agent', (p) => (p.agents.x = {})],
  ['a new Tool', (p) => (p.tools.x = { type: 'mock' })],
  ["a step's changed arguments", (p) => p.workflows.flow.steps[1].with.id++],
  ['steps in another order', (p) => p.workflows.flow.steps.reverse()],
])('reports %s as HIGH', (...[, edit, scene]) => expect(severityOf(edit, scene)).toBe('HIGH'));

it.each<[string, Edit]>([
  ['another model', (p) => (p.agents.writer.model = 'mock/n')],
  ['another further model', (p) => (p.agents.coder.models = ['mock/n'])],
  ['reworded instructions', (p) => (p.agents.writer.instructions = 'Be brief.')],
])('reports %s as MEDIUM', (_, edit) => expect(severityOf(edit)).toBe('MEDIUM'));

it.each<[string, Edit]>([
  ['a description', (p) => (p.agents.coder.description = refund(p).description = p.order.title = 'Other')],
  ['a grant removed', (p) => p.agents.coder.tools.pop()],
  ['a grant narrowed', (p) => (p.agents.coder.tools = ['tool.docs.get'])],
  ['a manifest closed', (p) => (p.tools.crm.operations = { x: {} })],
  ['an operation removed', (p) => (p.tools.docs.operations = {})],
  ['a Tool removed', (p) => delete p.tools.crm],
  ['an approval added', (p) => (p.policies.main.approvals.requiredFor = ['shop', 'crm'])],
  [
    'an effect forbidden',
    (p) => (p.policies.main.effects = { permitWithApproval: ['money.send', 'docs.read'] }),
  ],
  ['a budget lowered', (p) => (p.policies.main.execution.maxTotalCostUsd = 0)],
  ['a first policy', (p) => (p.agents.writer.policy = 'main')],
  [
    'a schema tightened',
    (p) =>
      Object.assign(p.order, {
        additionalProperties: false,
        properties: { id: { type: 'integer', minimum: 1 } },
      }),
  ],
  ['a schema added', (p) => (p.agents.writer.output = { schema: 'order.json' })],
  ['a host narrowed', (p) => (p.tools.docs.web.hosts = ['*.docs.example.com'])],
])('reports %s as LOW', (_, edit) => expect(severityOf(edit)).toBe('LOW'));

it('reports nothing when nothing changes', () => expect(severityOf(() => undefined)).toBeUndefined());

it('counts what a plan has no room for as HIGH', () => {
  const described = (description: string) => {
    const operations = Object.fromEntries(Array.from({ length: 7000 }, (_, n) => [`o${n}`, { description }]));
    const tool = { type: 'mock', operations };
    return hydrateProject(projectOf({ tools: { a: tool, b: tool, c: tool } }));
  };
  const risks = compareSnapshots(described('old'), described('new'));
  expect(risks.slice(19_999)).toMatchObject([
    { severity: 'LOW' },
    { severity: 'HIGH', resource: 'Tool "c"' },
  ]);
});

it('does about ten times the work to plan ten times the resources', async () => {
  const projectWith = (resources: number, maxTotalCostUsd: number) => {
    const each = (spec: (n: number) => object) =>
      Object.fromEntries(Array.from({ length: resources / 4 }, (_, n) => [`r${n}`, spec(n)]));
    return projectOf({
      agents: each((n) => ({
        model: 'mock/m',
        policy: `r${n}`,
        tools: [`r${n}`],
        input: { schema: { required: [`k${n}`] } },
      })),
      tools: each(() => EVERY_FIELD.tools.crm),
      policies: each((n) => ({ execution: { maxTotalCostUsd }, approvals: { requiredFor: [`r${n}`] } })),
      workflows: each((n) => ({ steps: [{ id: 's', agent: `r${n}` }] })),
    });
  };
  // Calls of functions are counted, which a busy machine does not change.
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.startPreciseCoverage', { callCount: true });
  const callsToPlan = async (resources: number) => {
    const [current, next] = [hydrateProject(projectWith(resources, 1)), projectWith(resources, 2)];
    await session.post('Profiler.takePreciseCoverage');
    expect(compareSnapshots(current, hydrateProject(next))).toHaveLength(resources / 4);
    const { result } = await session.post('Profiler.takePreciseCoverage');
    return result
      .flatMap(({ functions }) => functions)
      .reduce((sum, { ranges }) => sum + ranges[0]!.count, 0);
  };
  const ratio = (await callsToPlan(1000)) / (await callsToPlan(100));
  session.disconnect();
  expect(ratio).toBeGreaterThan(8);
  expect(ratio).toBeLessThan(11);
});
