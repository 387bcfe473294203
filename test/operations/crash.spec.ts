import { spawnServer } from '../support/cli.js';
import { Client } from '../support/client.js';
import { createDatabase, queryOn, withClient } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { GATED_RUN, granted, journalOf, LOOPBACK, python } from '../support/gateway.js';
import { answerAsVendor, useModelServer } from '../support/model-server.js';
import { ADMIN_KEY, saying, TEST_VARIABLES } from '../support/pawl.js';
import { until } from '../support/until.js';

const vendor = useModelServer();

async function setUp() {
  const env = {
    ...TEST_VARIABLES,
    DATABASE_URL: await createDatabase(),
    PAWL_DATA_DIR: folderOf(),
    PAWL_WORKER_TIMEOUT_SECONDS: '2',
    AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
  };
  const client = new Client('', ADMIN_KEY);
  const serve = async (more = {}) => {
    const server = await spawnServer(['serve'], { env: { ...env, ...more } });
    client.url = server.url;
    return server;
  };
  return { database: env.DATABASE_URL, client, serve };
}

it('ends a deploy whose server was killed right after the version was written, or during its build', async () => {
  const { database, client, serve } = await setUp();
  let server = await serve();
  const agent = await client.deployed(saying('one'));
  await server.stop();

  server = await serve({ PAWL_WORKER: 'false' });
  const { version } = await agent.deploy(saying('two'), { wait: false });
  expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'BUILDING' });
  await server.stop('SIGKILL');

  // The build stalls on reading its files for as long as this lock is held.
  await withClient(database, async (holder) => {
    await holder.query('begin; lock table pawl.file_contents');
    server = await serve();
    await until(
      async () => (await queryOn(database, 'select from pawl.turns where worker_id is not null')).length,
    );
    await server.stop('SIGKILL');
  });

  await serve();
  expect(await client.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
  expect(await agent.run()).toMatchObject({ output: 'two' });
});

it('starts a run again when its server was killed', async () => {
  const { client, serve } = await setUp();
  const server = await serve();
  const agent = await client.deployed({ 'agent.py': 'import time\nprint("begun")\ntime.sleep(6)' });
  const { run } = await agent.dispatch();
  await until(async () => (await client.run(run.id)).logText);
  await server.stop('SIGKILL');
  await serve();
  expect(await client.waitForRun(run.id)).toMatchObject({ status: 'SUCCEEDED', attempt: 2 });
});

it('counts a model call that was lost with its server against the budget', async () => {
  const { client, serve } = await setUp();
  const server = await serve(LOOPBACK.variables);
  vendor.handle = (request, response) => vendor.seen.length > 1 && answerAsVendor(request, response);
  const specs = { ...vendor.granting(), policy: { execution: { maxTotalCostUsd: 0.03 } } };
  const { run } = await (await granted(client, python('ask("one"), ask("two")'), specs)).dispatch();
  await until(() => vendor.seen.length === 1);
  await server.stop('SIGKILL');
  await serve(LOOPBACK.variables);
  expect(await client.waitForRun(run.id, GATED_RUN)).toMatchObject({
    costUsd: 0.04,
    error: { code: 'BUDGET_EXCEEDED' },
  });
  expect((await journalOf(client, run.id)).flatMap(({ detail }) => detail.lostTries ?? [])).toEqual([1]);
  expect(vendor.seen).toHaveLength(2);
});
