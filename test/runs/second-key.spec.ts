import { codesOf, type Client } from '../support/client.js';
import { decide, GATED_RUN } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { ended } from '../support/waits.js';

const PAY = 'import pawl\npawl.call("tool.pay.default")';
const project = (requireSecondKey: boolean) =>
  projectOf({
    tools: { pay: { type: 'mock', safety: { requiresApproval: true }, operations: { default: {} } } },
    policies: { strict: { approvals: { requireSecondKey } } },
    agents: {
      payer: { tools: ['pay'], policy: 'strict' },
      lax: { tools: ['pay'] },
      boss: { agents: ['lax'], policy: 'strict' },
    },
    workflows: { flow: { policy: 'strict', steps: [{ id: 'a', uses: 'tool.pay.default' }] } },
  });

const pawl = usePawl();
let [starter, other]: Client[] = [];
beforeAll(async () => {
  await Promise.all(['payer', 'lax'].map((name) => pawl.deployed({ 'agent.py': PAY }, name)));
  await pawl.deployed({ 'agent.py': 'import pawl\npawl.start("lax", {}).result()' }, 'boss');
  [starter, other] = [await pawl.withScopes(['RUN', 'APPROVE']), await pawl.withScopes(['APPROVE'])];
});
beforeEach(() => applyProject(pawl, project(true)));

const start = async (target: object): Promise<string> =>
  (await starter!.must('runDispatch', target, 'run { id }')).run.id;
const approvalOf = (id: string): Promise<string> =>
  until(async () => (await pawl.run(id, GATED_RUN)).pendingApprovals[0]?.id);

async function expectOnlyTheOtherDecides(id: string) {
  const approval = await approvalOf(id);
  expect(codesOf(await decide(starter!, approval))).toEqual(['SECOND_KEY_REQUIRED']);
  expect(codesOf(await decide(other!, approval))).toEqual([]);
  expect((await ended(pawl, { id })).status).toBe('SUCCEEDED');
}

it.each([{ agent: 'payer' }, { agent: 'boss' }, { workflow: 'flow' }])(
  'refuses the key that started %j, also once the policy is dropped',
  async (target) => {
    const id = await start(target);
    await applyProject(pawl, project(false));
    await expectOnlyTheOtherDecides(id);
  },
);

it("refuses a key that had changed the run's trigger, even when the trigger is gone", async () => {
  await pawl.must('webhookSet', { name: 'hook', agent: 'boss' });
  const { path } = await starter!.must('webhookSet', { name: 'hook', rotateUrl: true }, 'path');
  const { runId }: any = await (await fetch(pawl.url + path, { method: 'POST' })).json();
  await starter!.must('triggerDelete', { name: 'hook' });
  await expectOnlyTheOtherDecides(runId);
});

it('lets the starter decide where no policy says otherwise', async () => {
  expect(codesOf(await decide(starter!, await approvalOf(await start({ agent: 'lax' }))))).toEqual([]);
});
