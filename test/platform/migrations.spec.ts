import { runMigrations } from 'graphile-worker';
import { DataSource } from 'typeorm';
import { MIGRATIONS } from '../../migrations/index.js';
import { withMigrator } from '../../src/server/schema.js';
import { runPawl } from '../support/cli.js';
import { AgentClient } from '../support/client.js';
import { createDatabase, queryOn } from '../support/database.js';
import { saying, startPawl } from '../support/pawl.js';

const [LegacySchema, Versions, RunVersion] = MIGRATIONS;

async function apply(url: string, direction: 'up' | 'down', ...migrations: typeof MIGRATIONS) {
  const dataSource = await new DataSource({ type: 'postgres', url }).initialize();
  const runner = dataSource.createQueryRunner();
  await runner.query('create schema if not exists pawl');
  for (const Migration of migrations) await new Migration()[direction](runner);
  await runner.release();
  await dataSource.destroy();
}

/** A database from before versions, with two agents and three runs. */
async function legacyDatabase() {
  const url = await createDatabase({ migrated: false });
  await apply(url, 'up', LegacySchema!);
  await queryOn(
    url,
    `with made as (
       insert into pawl.agents (id, environment, name, runtime, code)
       values (gen_random_uuid(), 'default', 'old', 'PYTHON', $1), (gen_random_uuid(), 'default', 'blank', 'NODE', null)
       returning id, name)
     insert into pawl.agent_runs (id, environment, agent_id, params, status, output, created_by, finished_at)
     select gen_random_uuid(), 'default', id, '{}', 'SUCCEEDED', to_json(n), 'test', now()
     from made, generate_series(1, 3) as n where name = 'old'`,
    [saying('from before é')['agent.py']],
  );
  return url;
}

it('takes version_id up, up again and down over existing runs, and loses none', async () => {
  const url = await legacyDatabase();
  const runs = () => queryOn(url, 'select * from pawl.agent_runs order by id');
  const before = await runs();
  expect(before).toHaveLength(3);
  await apply(url, 'up', Versions!, RunVersion!, RunVersion!);
  expect(await runs()).toEqual(before.map((run) => ({ ...run, version_id: null })));
  await apply(url, 'down', RunVersion!);
  expect(await runs()).toEqual(before);
});

it("backfills each agent's code as a v1 with no image, which runs", async () => {
  const pawl = await startPawl({ database: await legacyDatabase() });
  const old = new AgentClient(pawl, 'old');
  expect(await old.read('activeVersion { number legacy imageRef }')).toEqual({
    activeVersion: { number: 1, legacy: true, imageRef: null },
  });
  expect(await old.run()).toMatchObject({ output: 'from before é', version: { number: 1 } });
  expect(await new AgentClient(pawl, 'blank').statuses()).toEqual({});
});

it('can apply every migration twice, and revert them all', async () => {
  const url = await legacyDatabase();
  await runMigrations({ connectionString: url, schema: 'pawl_queue' });
  await apply(url, 'up', ...MIGRATIONS.flatMap((each) => [each, each]));
  expect(await queryOn(url, 'select from pawl.agent_versions')).toHaveLength(1);
  await withMigrator(url, async (migrator) => {
    await migrator.migrate();
    expect(await migrator.drift()).toEqual([]);
    while (await migrator.revert());
  });
  expect(await queryOn(url, `select tablename from pg_tables where schemaname = 'pawl'`)).toEqual([
    { tablename: 'migrations' },
  ]);
});

it('migrates once when several servers start at the same time', async () => {
  const database = await createDatabase({ migrated: false });
  await Promise.all([1, 2, 3].map(() => startPawl({ database, worker: false })));
  expect(await queryOn(database, 'select from pawl.migrations')).toHaveLength(MIGRATIONS.length);
});

it('checks, migrates and reverts from the command line', async () => {
  const env = { DATABASE_URL: await createDatabase({ migrated: false }) };
  const db = (command: string) => runPawl(['db', command], { env });
  expect(await db('check')).toMatchObject({ code: 1, stderr: expect.stringContaining('MIGRATIONS_PENDING') });
  expect(await db('migrate')).toMatchObject({ code: 0 });
  expect(await db('check')).toMatchObject({ code: 0 });
  await queryOn(env.DATABASE_URL, 'alter table pawl.agents drop column params_schema');
  expect(await db('check')).toMatchObject({ code: 1, stderr: expect.stringContaining('params_schema') });
  expect(await db('revert')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(new (MIGRATIONS.at(-1)!)().name!),
  });
});
