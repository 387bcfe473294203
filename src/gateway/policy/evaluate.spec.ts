import { projectOf, type ProjectSpecs } from '../../../test/support/project.js';
import type { JsonObject } from '../../platform/index.js';
import { build, hydrateFrom, hydrateProject } from '../../projects/index.js';
import { hostedAuthority } from './authority.js';
import { evaluate, type Circumstances } from './evaluate.js';

const shop = {
  type: 'mock',
  safety: { trusted: true },
  operations: {
    read: { effects: ['shop.read'], schema: { required: ['id'] } },
    pay: { effects: ['shop.read', 'bank.pay'] },
    vague: {},
    risky: { effects: ['shop.read'], safety: { trusted: false } },
  },
};
const CALM: Circumstances = { revoked: [], spent: { agent: 0, workflow: 0 } };

function authorityUnder(own: object, ofWorkflow: object = {}, agent: object = {}) {
  const specs: ProjectSpecs = {
    tools: { shop, other: { type: 'mock' } },
    agents: { clerk: { tools: ['shop'], model: 'mock/m', policy: 'own', ...agent } },
    policies: { own, shared: ofWorkflow },
    workflows: { flow: { policy: 'shared', steps: [{ id: 'one', agent: 'clerk' }] } },
  };
  return hostedAuthority(hydrateProject(projectOf(specs) as Record<string, string>), 'clerk', 'flow');
}

async function verdictOf(
  authority: ReturnType<typeof authorityUnder>,
  uses: string,
  args: JsonObject = { id: 1 },
  now = CALM,
) {
  const verdict = await evaluate(authority, { kind: 'tool', uses: `tool.${uses}`, args }, now);
  return verdict.kind === 'denial' ? verdict.code : (verdict.kind === 'tool' && verdict.gate) || 'allowed';
}

it('asks revocations, grants, the manifest, effects, the schema and then budgets', async () => {
  const authority = authorityUnder({ effects: { permit: ['shop'] }, execution: { maxTotalCostUsd: 1 } });
  const broke = { revoked: [], spent: { agent: 2, workflow: 2 } };
  expect(
    await Promise.all([
      verdictOf(authority, 'other.x', {}, { ...broke, revoked: ['other'] }),
      ...['other.x', 'shop.constructor', 'shop.pay', 'shop.vague', 'shop.read'].map((uses) =>
        verdictOf(authority, uses, {}, broke),
      ),
      verdictOf(authority, 'shop.risky', {}, broke),
      verdictOf(authority, 'shop.read'),
    ]),
  ).toEqual([
    'REVOKED',
    'NOT_GRANTED',
    'NOT_IN_MANIFEST',
    'EFFECT_NOT_PERMITTED',
    'EFFECT_NOT_PERMITTED',
    'ARGUMENTS_INVALID',
    'BUDGET_EXCEEDED',
    'allowed',
  ]);
});

it('holds a call to the stored manifest, whatever the graph says', async () => {
  const { snapshot, artifacts } = build(
    authorityUnder({ effects: { permit: ['shop'] } }).snapshot!.graph,
    'default',
    'v',
  );
  const under = (...manifest: object[]) => {
    artifacts[1]!.payload = Buffer.from(JSON.stringify(manifest));
    return hostedAuthority(hydrateFrom({ snapshot, artifacts }), 'clerk', null);
  };
  const only = (name: string, ...effects: string[]) =>
    under({ tool: 'shop', closed: true, operations: [{ name, effects }] });
  expect(await verdictOf(only('read', 'shop.read'), 'shop.read')).toBe('allowed');
  expect(await verdictOf(only('pay', 'shop.read'), 'shop.read')).toBe('NOT_IN_MANIFEST');
  expect(await verdictOf(only('read', 'bank.pay'), 'shop.read')).toBe('EFFECT_NOT_PERMITTED');
  expect(await verdictOf(under(), 'shop.read')).toBe('NOT_IN_MANIFEST');
  expect(await evaluate(under(), { kind: 'listing', tool: 'shop' }, CALM)).toMatchObject({
    code: 'NOT_IN_MANIFEST',
  });
  // Nor does it give what the graph withholds.
  expect(await verdictOf(only('pay', 'shop.read'), 'shop.pay')).toBe('EFFECT_NOT_PERMITTED');
  expect(await verdictOf(only('new', 'shop.read'), 'shop.new')).toBe('NOT_IN_MANIFEST');
});

it("gives code nothing of a model loop's grants", async () => {
  expect(await verdictOf(authorityUnder({}, {}, { instructions: 'Help.' }), 'shop.read')).toBe('NOT_GRANTED');
});

it.each([
  { approvals: { requiredFor: ['tool.shop.read'] } },
  { approvals: { requiredFor: ['shop'] } },
  { approvals: { requireAllTools: true } },
  { effects: { permit: ['shop'], permitWithApproval: ['shop.read'] } },
  { hitl: { interruptOn: { shop: {} } } },
])("asks for approval under %j, the agent's or its workflow's", async (policy) => {
  for (const authority of [authorityUnder(policy), authorityUnder({}, policy)]) {
    expect(await verdictOf(authority, 'shop.read')).toMatchObject({
      allowedDecisions: ['APPROVE', 'REJECT'],
    });
  }
});

it('takes the stricter terms of two policies', async () => {
  const terms = (timeoutSeconds: number, allowedDecisions: string[]) => ({
    approvals: { timeoutSeconds },
    hitl: { interruptOn: { shop: { allowedDecisions } } },
  });
  const authority = authorityUnder(terms(60, ['edit', 'reject']), terms(30, ['approve', 'edit']));
  expect(await verdictOf(authority, 'shop.read')).toMatchObject({
    timeoutSeconds: 30,
    allowedDecisions: ['EDIT'],
  });
});

it('measures each budget against its own spend, and stops only models once it is exactly used up', async () => {
  const authority = authorityUnder(
    { execution: { maxTotalCostUsd: 0.3 } },
    { execution: { maxTotalCostUsd: 1 } },
  );
  const model = { kind: 'model', endpoint: 'responses', args: { model: 'm' } } as const;
  const kindsAt = async (agent: number, workflow: number) => {
    const now = { revoked: [], spent: { agent, workflow } };
    return [
      (await evaluate(authority, model, now)).kind,
      await verdictOf(authority, 'shop.read', { id: 1 }, now),
    ];
  };
  expect(await kindsAt(0.2, 0.9)).toEqual(['model', 'allowed']);
  expect(await kindsAt(0.1 + 0.2, 0.9)).toEqual(['denial', 'allowed']);
  expect(await kindsAt(0.2, 1.1)).toEqual(['denial', 'BUDGET_EXCEEDED']);
});
