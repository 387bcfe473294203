import { Headroom } from '../../src/platform/index.js';
import { Sandbox } from '../../src/sandbox/index.js';
import type { AgentClient } from '../support/client.js';
import { granted, LOOPBACK, node, python, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();

/** Each run notes something once, and then waits for an answer that the test holds back. */
async function waitingAgent() {
  const held: (() => void)[] = [];
  const echo = shop.handle;
  shop.handle = (request, response) =>
    request.method === 'GET' ? held.push(() => sendJson(response, {})) : echo(request, response);
  const files = python(
    'pawl.call("tool.shop.note", {"by": pawl.run.id})\npawl.call("tool.shop.order", {"id": 1})',
  );
  const agent = await granted(pawl, files, { tools: { shop: shopAt(shop.url) } });
  const release = () => {
    shop.handle = echo;
    for (const answer of held) answer();
  };
  return { agent, held, release };
}

async function dispatch(agent: AgentClient, count: number) {
  const ids: string[] = [];
  while (ids.length < count) ids.push((await agent.dispatch({}, 'id')).run.id);
  return ids;
}

const gauge = <Name extends 'hasIdleProcessor' | 'freeReserves' | 'kills'>(name: Name) =>
  vi.spyOn(pawl.get(Headroom), name as any, 'get');
const statusesOf = async (ids: string[]) =>
  new Set(await Promise.all(ids.map(async (id) => (await pawl.waitForRun(id)).status)));

it("takes an agent's many runs as processors fall idle, and another agent's meanwhile", async () => {
  const processor = gauge('hasIdleProcessor').mockReturnValue(false);
  const quiet = await pawl.deployed(saying('through'));
  const { agent, held, release } = await waitingAgent();
  const ids = await dispatch(agent, 32);
  await until(() => held.length === 12);
  expect(await quiet.run()).toMatchObject({ output: 'through' });
  expect(held).toHaveLength(12);

  processor.mockReturnValue(true);
  await until(() => held.length === 32);
  release();
  expect(await statusesOf(ids)).toEqual(new Set(['SUCCEEDED']));
});

it('sets runs aside when they outgrow the memory, and ends each with its side effect made once', async () => {
  const { agent, held, release } = await waitingAgent();
  const ids = await dispatch(agent, 4);
  await until(() => held.length === 4);
  const memory = gauge('freeReserves').mockReturnValue(0.5);
  const statuses = async () => Promise.all(ids.map(async (id) => (await pawl.run(id)).status));
  await until(async () => (await statuses()).join() === 'RUNNING,QUEUED,QUEUED,QUEUED');
  // A run is queued again before its worker lets go of its turn.
  const putBack = `select from pawl.turns where lane = 'runs' and worker_id is null`;
  await until(async () => (await pawl.sql(putBack)).length === 3);
  expect(await pawl.sql('select distinct failures, cause from pawl.turns where worker_id is null')).toEqual([
    { failures: 0, cause: expect.stringContaining('short of memory') },
  ]);

  memory.mockRestore();
  release();
  expect(await statusesOf(ids)).toEqual(new Set(['SUCCEEDED']));
  expect(shop.seen.flatMap(({ json }) => json?.by ?? []).sort()).toEqual(ids);
});

it('uses up no try of a run whose sandbox the kernel kills while an older one holds memory', async () => {
  const { agent, held, release } = await waitingAgent();
  const kills = gauge('kills').mockReturnValue(0);
  const ids = await dispatch(agent, 1);
  await until(() => held.length === 1);
  vi.spyOn(pawl.get(Sandbox), 'prepare').mockImplementationOnce(async () => {
    kills.mockReturnValue(1);
    throw new Error('A sandbox was killed from outside.');
  });
  ids.push(...(await dispatch(agent, 1)));
  const putBack = () => pawl.sql('select failures, cause from pawl.turns where cause is not null');
  await until(async () => (await putBack()).length > 0);
  expect(await putBack()).toEqual([{ failures: 0, cause: expect.stringContaining('short of memory') }]);

  release();
  expect(await statusesOf(ids)).toEqual(new Set(['SUCCEEDED']));
});

it('resumes a run that failed as the kernel killed for memory, and reports a failure that recurs', async () => {
  const kills = gauge('kills').mockReturnValue(0);
  shop.handle = (_, response) => kills.mockReturnValue(1) && sendJson(response, {});
  const files = python('pawl.call("tool.shop.note", {})\nos._exit(137)');
  const agent = await granted(pawl, files, { tools: { shop: shopAt(shop.url) } });
  expect(await agent.run()).toMatchObject({ attempt: 2, error: { code: 'AGENT_ERROR' } });
});

it.each([
  python('pawl.call("tool.shop.order", {"id": 1})\npawl.output(os.nice(0))'),
  node(
    'await pawl.call("tool.shop.order", { id: 1 });\npawl.output((await import("node:os")).getPriority());',
  ),
])("lowers the priority of an agent's runs as it has more of them (%#)", async (files) => {
  const held: (() => void)[] = [];
  shop.handle = (_, response) => held.push(() => sendJson(response, {}));
  const ids = await dispatch(await granted(pawl, files, { tools: { shop: shopAt(shop.url) } }), 2);
  await until(() => held.length === 2);
  for (const answer of held) answer();
  const outputs = await Promise.all(ids.map(async (id) => (await pawl.waitForRun(id)).output));
  expect(Math.abs(outputs[0] - outputs[1])).toBe(3);
});

it("makes sandboxes the kernel's first choice if memory does run out", async () => {
  const agent = await pawl.deployed(python('pawl.output(int(open("/proc/self/oom_score_adj").read()))'));
  for (let run = 0; run < 4; run++) expect(await agent.run()).toMatchObject({ output: 1000 });
});
