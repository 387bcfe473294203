import { adminCaller } from '../../src/access/index.js';
import { RunsService } from '../../src/runs/index.js';
import { codesOf, type AgentClient } from '../support/client.js';
import { elsewhere, saying, startPawl, type TestPawl } from '../support/pawl.js';
import { ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

/** It holds its slot until it is cancelled. */
const SLEEPER = { 'agent.py': 'import time\ntime.sleep(300)' };

async function dispatch(agent: AgentClient, count: number) {
  const ids: string[] = [];
  while (ids.length < count) ids.push((await agent.dispatch({}, 'id')).run.id);
  return ids;
}

const setLimit = (pawl: TestPawl, input: object) => pawl.must('concurrencyLimitSet', input);

/** The running runs, oldest first, once every run that has a job has started. */
async function running(pawl: TestPawl) {
  const read = `select array(select id from pawl.agent_runs where status = 'RUNNING' order by id) as ids,
                       (select count(*)::int from pawl.turns where lane = 'runs') as turns`;
  return until(async () => {
    const [{ ids, turns }] = await pawl.sql(read);
    return ids.length === turns ? (ids as string[]) : null;
  });
}

it("holds an agent's limit across workers and servers, and starts its runs in order", async () => {
  const pawl = await startPawl();
  const other = await pawl.sibling({
    variables: { ...elsewhere(pawl), PAWL_BLOB_STORE: `${pawl.dataDir}/blobs` },
  });
  const agent = await pawl.deployed(SLEEPER);
  await setLimit(pawl, { agent: agent.name, maxRuns: 2 });
  await Promise.all([pawl, other, pawl, other, pawl, other].map((server) => agent.via(server).dispatch()));
  const first = await running(pawl);
  expect(first).toHaveLength(2);

  const waiting = (await pawl.sql(`select payload->>'runId' as id from pawl.backlog order by position`)).map(
    ({ id }) => id,
  );
  await other.must('runCancel', { id: first[0] });
  expect((await running(pawl)).sort()).toEqual([first[1], waiting[0]].sort());
  await setLimit(pawl, { agent: agent.name, maxRuns: 4 });
  expect((await running(pawl)).sort()).toEqual([first[1], ...waiting.slice(0, 3)].sort());
});

it("gives an environment's turns to its agents in rotation", async () => {
  const pawl = await startPawl();
  const [busy, quiet] = [await pawl.deployed(SLEEPER), await pawl.deployed(SLEEPER)];
  await setLimit(pawl, { maxRuns: 1 });
  const [a1, a2] = await dispatch(busy, 5);
  const [b1, b2] = await dispatch(quiet, 2);
  for (const id of [a1, b1, a2, b2]) {
    expect(await running(pawl)).toEqual([id]);
    await pawl.must('runCancel', { id });
  }
});

it("runs another agent while one's backlog of 10,000 waits", async () => {
  const pawl = await startPawl({ variables: { PAWL_RUN_SLOTS: '4' } });
  const [busy, quiet] = [await pawl.deployed(SLEEPER), await pawl.deployed(saying('through'))];
  const send = async () => {
    for (let n = 0; n < 1000; n++) await pawl.get(RunsService).dispatch(adminCaller(), { agent: busy.name });
  };
  await Promise.all(Array.from({ length: 10 }, send));
  expect(await running(pawl)).toHaveLength(3);
  expect(await pawl.query('{ queues { name slots busy waiting } }')).toContainEqual({
    name: 'runs',
    slots: 4,
    busy: 3,
    waiting: 9997,
  });
  expect(await quiet.run()).toMatchObject({ output: 'through' });
}, 300_000);

it('gives the next free slot to an agent that has none, when busy ones fill them all', async () => {
  const pawl = await startPawl({ variables: { PAWL_RUN_SLOTS: '1' } });
  const [busy, quiet] = [await pawl.deployed(SLEEPER), await pawl.deployed(saying('through'))];
  await setLimit(pawl, { agent: busy.name, maxRuns: 5 });
  const [first] = await dispatch(busy, 5);
  await until(async () => (await pawl.run(first!)).status === 'RUNNING');
  const [id] = await dispatch(quiet, 1);
  await pawl.must('runCancel', { id: first });
  expect(await pawl.waitForRun(id!)).toMatchObject({ output: 'through' });
});

it("builds another agent while one's slow builds wait", async () => {
  const builder = new ScriptedBuilder();
  const pawl = await startPawl({ builder });
  const [slow, quick] = [await pawl.createAgent(), await pawl.createAgent()];
  await slow.deploy(saying('first'));
  const holds = [2, 3, 4, 5, 6, 7].map((number) => builder.hold(number));
  for (const _ of holds) await slow.deploy(saying('slow'), { wait: false });
  expect(await quick.deploy(saying('quick'))).toMatchObject({ activated: true });
  for (const hold of holds) hold.release();
  await until(async () => (await slow.statuses())[7] === 'ACTIVE');
});

it('refuses a run past the bound of the backlog, stores nothing of it, and takes more once there is room', async () => {
  const pawl = await startPawl({ variables: { PAWL_MAX_BACKLOG: '2' } });
  const agent = await pawl.deployed(SLEEPER);
  await setLimit(pawl, { agent: agent.name, maxRuns: 1 });
  const [first, second] = await dispatch(agent, 3);
  const refused = await agent.dispatch();
  expect(refused.userErrors).toMatchObject([
    { code: 'QUEUE_FULL', message: expect.stringContaining('limit of 2') },
  ]);
  expect(await pawl.sql('select from pawl.agent_runs')).toHaveLength(3);
  await pawl.must('runCancel', { id: first });
  expect(await running(pawl)).toEqual([second]);
  expect(codesOf(await agent.dispatch())).toEqual([]);
});

it('gives the place of a cancelled run to another at once', async () => {
  const pawl = await startPawl({ variables: { PAWL_MAX_BACKLOG: '3' } });
  const agent = await pawl.deployed(SLEEPER);
  await setLimit(pawl, { agent: agent.name, maxRuns: 1 });
  const [first, second, third] = await dispatch(agent, 4);
  await pawl.must('runCancel', { id: third });
  expect([codesOf(await agent.dispatch()), codesOf(await agent.dispatch())]).toEqual([[], ['QUEUE_FULL']]);
  await pawl.must('runCancel', { id: first });
  expect(await running(pawl)).toEqual([second]);
});

it('starts the runs that were dispatched while no worker was alive', async () => {
  const pawl = await startPawl();
  const agent = await pawl.deployed(SLEEPER);
  await pawl.restart({ worker: false });
  const ids = await dispatch(agent, 4);
  await pawl.sibling({ worker: true });
  expect(await running(pawl)).toEqual(ids);
});

it('lists, removes and records limits, which only the admin sets', async () => {
  const pawl = await startPawl();
  await Promise.all(['a', 'b'].map((name) => pawl.createAgent('PYTHON', name)));
  for (const input of [
    { agent: 'b', maxRuns: 2 },
    { agent: 'a', maxRuns: 1 },
    { maxRuns: 9 },
    { agent: 'a' },
  ])
    await setLimit(pawl, input);
  const key = await pawl.withScopes(['READ', 'RUN', 'DEPLOY', 'APPLY']);
  const page = (after?: string) =>
    key.query(
      'query ($after: String) { concurrencyLimits(first: 1, after: $after) { nodes { agent maxRuns } pageInfo { endCursor } } }',
      { after },
    );
  const first = await page();
  expect(first.nodes).toEqual([{ agent: null, maxRuns: 9 }]);
  expect((await page(first.pageInfo.endCursor)).nodes).toEqual([{ agent: 'b', maxRuns: 2 }]);
  expect(await pawl.sql(`select from pawl.changes where action = 'concurrencyLimit.set'`)).toHaveLength(4);

  await expect(key.mutate('concurrencyLimitSet', { maxRuns: 99 })).rejects.toThrow('FORBIDDEN');
  expect(codesOf(await pawl.mutate('concurrencyLimitSet', { maxRuns: 0 }))).toEqual(['INVALID_INPUT']);
  expect(codesOf(await pawl.mutate('concurrencyLimitSet', { agent: 'c' }))).toEqual(['AGENT_NOT_FOUND']);
});
