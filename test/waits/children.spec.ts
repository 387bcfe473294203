import { AgentClient, codesOf, type Client } from '../support/client.js';
import { LOOPBACK, node, python, shopAt, useRecordingServer } from '../support/gateway.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { applyProject, projectOf, type ProjectSpecs } from '../support/project.js';
import { until } from '../support/until.js';
import { CODE_OF, ended, signal, waitingAt, WAITING_RUN } from '../support/waits.js';
import { runWorkflow } from '../support/workflows.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const CHILDREN = 'children { id status finishedAt children { status } }';

/** Runs the code in its params, so that one agent can play every part. */
const PLAYER = python(`${CODE_OF}
def start(code, agent="child"): return pawl.start(agent, {"code": code})
exec(pawl.params["code"])`);

const apply = (specs: ProjectSpecs = {}, server: Client = pawl) =>
  applyProject(
    server,
    projectOf({
      providers: { mock: { type: 'mock' } },
      tools: { shop: shopAt(shop.url) },
      ...specs,
      agents: {
        parent: { agents: ['child', 'missing'], tools: ['tool.shop.note'] },
        child: { agents: ['child'], tools: ['tool.shop.order', 'tool.shop.refund'], model: 'mock/any' },
        other: {},
        missing: {},
        ...specs.agents,
      },
    }),
  );
const parent = new AgentClient(pawl, 'parent');
const play = (code: string) => parent.run({ code }, `${WAITING_RUN} ${CHILDREN}`);

beforeAll(() => Promise.all(['parent', 'child', 'other'].map((name) => pawl.deployed(PLAYER, name))));
beforeEach(() => apply());

it('gives its output or raises its error, and has its own grants and no others', async () => {
  const run = await play(`
pawl.output([code_of(work) for work in [
    start('pawl.output([attempt("tool.shop.note"), attempt("tool.shop.order", {"id": 1})["url"]])').result,
    start('1 / 0').result,
    start('pawl.output(code_of(lambda: start("", "parent")))').result,
    lambda: start("", "other"), lambda: start("", "missing"), lambda: pawl.start("child", 5),
    pawl.Child("00000000-0000-7000-8000-000000000000").result,
]])`);
  expect(run.output).toEqual([
    ['NOT_GRANTED', '/orders/1'],
    'AGENT_ERROR',
    'NOT_GRANTED',
    'NOT_GRANTED',
    'NOT_DEPLOYED',
    'INVALID_INPUT',
    'RUN_NOT_FOUND',
  ]);
  const { nodes } = await pawl.query(`{ runs(parentId: "${run.id}") { nodes { id parent { id } } } }`);
  expect(nodes.toReversed()).toEqual(run.children.map(({ id }: any) => ({ id, parent: { id: run.id } })));
  expect(nodes).toHaveLength(3);
});

it('runs the version and snapshot of its dispatch, and is started once across a resume', async () => {
  const [worker, boss] = await Promise.all([
    pawl.deployed(saying('v1')),
    pawl.deployed(
      node(`const first = await pawl.start(pawl.params.agent);
await pawl.wait('go');
const second = await pawl.start(pawl.params.agent);
pawl.output(await Promise.all([first.result(), second.result()]));`),
    ),
  ]);
  await apply({ agents: { [boss.name]: { agents: [worker.name] }, [worker.name]: {} } });
  const run = await boss.run({ agent: worker.name }, WAITING_RUN);
  await worker.deploy(saying('v2'));
  await apply();
  await signal(pawl, run, 'go');
  expect(await ended(pawl, run, CHILDREN)).toMatchObject({ output: ['v1', 'v1'], children: [{}, {}] });
});

it("cannot outspend its parent's budget, with siblings at work and from any depth", async () => {
  await apply({
    agents: { parent: { agents: ['child'], policy: 'tight' } },
    policies: { tight: { execution: { maxTotalCostUsd: 0.1 } } },
  });
  const run = await play(`
spend = 'for n in range(9): assert ask(str(n)) != "BUDGET_EXCEEDED"'
children = [start(spend), start(spend), start(f"pawl.output(code_of(start({spend!r}).result))")]
pawl.output([code_of(child.result) for child in children])`);
  expect(run).toMatchObject({ output: Array(3).fill('BUDGET_EXCEEDED'), costUsd: 0.1 });
});

it("is under its workflow's policy, and shows its approval there", async () => {
  const code = `pawl.output(start('pawl.output(attempt("tool.shop.order", {"id": 1})["url"])').result())`;
  await apply({
    workflows: {
      flow: {
        policy: 'careful',
        steps: [{ id: 'a', agent: 'parent', with: { code } }],
        output: { value: '${steps.a.output}' },
      },
    },
    policies: { careful: { approvals: { requireAllTools: true } } },
  });
  const run = await runWorkflow(pawl, 'flow');
  expect(run).toMatchObject({ status: 'SUSPENDED', pendingApprovals: [{ uses: 'tool.shop.order' }] });
  await pawl.must('approvalDecide', { id: run.pendingApprovals[0].id, decision: 'APPROVE' });
  expect((await ended(pawl, run)).output).toBe('/orders/1');
});

describe('a parent', () => {
  const FAMILY = `start('start("pawl.sleep(3600)").result()')`;
  const CANCELLED = { status: 'CANCELLED', children: [{ status: 'CANCELLED' }] };
  const withFamily = async (code: string) => {
    const run = await play(`${FAMILY}\n${code}`);
    await until(async () => (await pawl.run(run.id, CHILDREN)).children[0].children[0]);
    return run;
  };

  it('that succeeds waits for its children, with no replay', async () => {
    const run = await play(`start('pawl.wait("go")')\npawl.output("done")`);
    expect(run).toMatchObject({ status: 'SUSPENDED', output: null, waits: [{ kind: 'CHILDREN' }] });
    await signal(pawl, run.children[0], 'go');
    expect(await ended(pawl, run, CHILDREN)).toMatchObject({
      output: 'done',
      attempt: 1,
      children: [{ status: 'SUCCEEDED' }],
    });
  });

  it('that fails cancels all below it', async () => {
    const run = await withFamily('pawl.wait("go")\n1 / 0');
    await signal(pawl, run, 'go');
    expect(await ended(pawl, run, CHILDREN)).toMatchObject({
      error: { code: 'AGENT_ERROR' },
      children: [CANCELLED],
    });
  });

  it('that is cancelled cancels all below it, at work or not', async () => {
    const { run } = await parent.dispatch({
      params: { code: `${FAMILY}\nstart("time.sleep(100)").result()` },
    });
    await until(async () => (await pawl.run(run.id, CHILDREN)).children[0]?.children[0]);
    await waitingAt(pawl, run, 'CHILD');
    expect(codesOf(await pawl.mutate('runCancel', { id: run.id }))).toEqual([]);
    expect(await ended(pawl, run, CHILDREN)).toMatchObject({
      status: 'CANCELLED',
      children: [CANCELLED, { status: 'CANCELLED' }],
    });
  });

  it('starts each child once, and gets each result, when its server stops among them', async () => {
    const code =
      'children = [start(f"pawl.output({n})") for n in range(10)]\npawl.output([each.result() for each in children])';
    const { run } = await parent.dispatch({ params: { code } });
    await until(async () => (await pawl.run(run.id, CHILDREN)).children.length > 2);
    await pawl.restart();
    const { output, children, journalFault } = await ended(pawl, run, CHILDREN);
    expect([output, children.length, journalFault]).toEqual([[...Array(10).keys()], 10, null]);
  });

  it('hears that its child was cancelled', async () => {
    const run = await play('pawl.output(code_of(start("pawl.sleep(3600)").result))');
    await pawl.must('runCancel', { id: run.waits[0].child.id });
    expect((await ended(pawl, run)).output).toBe('CHILD_CANCELLED');
  });
});

it('stops at the limits on depth and number, and does not deadlock with one slot and a limit of 1', async () => {
  const server = await startPawl({ variables: { PAWL_RUN_SLOTS: '1', PAWL_MAX_CHILDREN: '12' } });
  await server.must('concurrencyLimitSet', { maxRuns: 1 });
  const child = await server.deployed(PLAYER, 'child');
  await apply({}, server);
  const wide = `import asyncio
children = [code_of(lambda: start(f"pawl.output({n})")) for n in range(13)]
async def main(): return await asyncio.gather(*(each.result_async() for each in children[:12]))
pawl.output([*asyncio.run(main()), children[12]])`;
  const deep = 'below = code_of(lambda: start(pawl.params["code"]).result())\npawl.output(below + "!")';
  const runs = await Promise.all(
    [wide, deep].map(async (code) => ended(server, (await child.dispatch({ params: { code } })).run)),
  );
  expect(runs.map(({ output }) => output)).toEqual([
    [...Array(12).keys(), 'LIMIT_EXCEEDED'],
    `LIMIT_EXCEEDED${'!'.repeat(11)}`,
  ]);
});
