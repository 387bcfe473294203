import { Database } from '../../src/platform/database/index.js';
import { storeFiles } from '../../src/versions/file-content.store.js';
import { cliOf } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { decideAndWait, FLOW, runWorkflow } from '../support/workflows.js';

const pawl = usePawl();
const remove = (agent: string) => pawl.mutate('agentDelete', { agent });
const pay = { type: 'mock', safety: { requiresApproval: true } };

it('deletes an archived agent with all that is its own, and frees its name', async () => {
  const files = { 'agent.py': 'import pawl\nprint("hi")\npawl.call("tool.pay.default")' };
  const [agent, other] = [await pawl.deployed(files, 'bot'), await pawl.deployed(files)];
  await applyProject(pawl, projectOf({ agents: { bot: { tools: ['pay'] } }, tools: { pay } }));
  await pawl.must('scheduleSet', { name: 'nightly', agent: 'bot', cron: '0 0 29 2 *' });
  await pawl.must('concurrencyLimitSet', { agent: 'bot', maxRuns: 2 });
  const run = await agent.run({}, FLOW);
  expect(codesOf(await remove('bot'))).toEqual(['AGENT_NOT_ARCHIVED']);

  await pawl.must('agentArchive', { agent: 'bot' });
  expect((await remove('bot')).userErrors).toMatchObject([
    { code: 'AGENT_IN_USE', message: expect.stringContaining(`pawl cancel ${run.id}`) },
    { code: 'AGENT_IN_USE', message: expect.stringContaining('pawl schedules delete nightly') },
  ]);
  await decideAndWait(pawl, run);
  await pawl.must('triggerDelete', { name: 'nightly' });
  expect(await cliOf(pawl).run(['agents', 'delete', 'bot'])).toMatchObject({ code: 2 });
  const both = await Promise.all([remove('bot'), remove('bot')]);
  expect(both.flatMap(codesOf)).toEqual(['AGENT_NOT_FOUND']);

  expect(await pawl.run(run.id)).toBeNull();
  for (const table of ['run_journal', 'run_logs', 'waits', 'concurrency_limits'])
    expect(await pawl.sql(`select from pawl.${table}`)).toEqual([]);
  expect(await other.statuses()).toEqual({ 1: 'ACTIVE' });
  expect(await pawl.query('{ changes(first: 1) { nodes { action subject } } }')).toEqual({
    nodes: [{ action: 'agent.deleted', subject: 'agent:bot' }],
  });
  const reborn = await pawl.createAgent('NODE', 'bot');
  expect(await reborn.read('history { nodes { action } }')).toEqual({
    history: { nodes: [{ action: 'agent.created' }] },
  });
});

it('removes its source, but for the files that another agent has or is saving', async () => {
  const files = { 'shared.txt': 'shared', 'late.txt': 'late', 'own.txt': 'own' };
  await pawl.deployed({ ...saying('gone'), ...files }, 'gone');
  const heir = await pawl.deployed({ ...saying('heir'), 'shared.txt': 'shared' }, 'heir');
  await pawl.must('agentArchive', { agent: 'gone' });

  const { deletion } = await pawl.get(Database).transaction(async (tx) => {
    const index = await storeFiles(tx, new Map([['late.txt', Buffer.from('late')]]));
    await tx.execute(
      `update pawl.agent_versions set files = files || :index::jsonb
       where agent_id = (select id from pawl.agents where name = 'heir')`,
      { index: JSON.stringify(index) },
    );
    const deletion = remove('gone');
    const waiting = `select from pg_locks where relation = 'pawl.file_contents'::regclass and not granted
                     and database = (select oid from pg_database where datname = current_database())`;
    await vi.waitFor(async () => expect(await pawl.sql(waiting)).not.toEqual([]), 10_000);
    return { deletion };
  });
  expect(codesOf(await deletion)).toEqual([]);
  const kept = await pawl.sql(`
    select convert_from(content, 'UTF8') as text from pawl.file_contents
    where content in ('shared', 'late', 'own') order by 1`);
  expect(kept).toEqual([{ text: 'late' }, { text: 'shared' }]);
  expect(await heir.run()).toMatchObject({ output: 'heir' });
});

it('waits for a workflow that has the agent ahead of it, and leaves its record whole', async () => {
  await pawl.deployed(saying('done'), 'step');
  const steps = [
    { id: 'first', uses: 'tool.pay.default' },
    { id: 'second', agent: 'step' },
  ];
  await applyProject(
    pawl,
    projectOf({ agents: { step: {} }, tools: { pay }, workflows: { flow: { steps } } }),
  );
  const run = await runWorkflow(pawl, 'flow');
  await pawl.must('agentArchive', { agent: 'step' });
  expect(codesOf(await remove('step'))).toEqual(['AGENT_IN_USE']);
  const { children } = await decideAndWait(pawl, run);

  expect((await cliOf(pawl).run(['agents', 'delete', 'step', '--yes'])).stdout).toContain('Deleted step');
  expect((await pawl.run(run.id, FLOW)).children).toMatchObject([{ output: 'done', version: null }]);
  for (const { id } of [run, ...children])
    expect(await cliOf(pawl).run(['audit', 'verify', id])).toMatchObject({ code: 0 });
});

/** The columns that name an agent, a version or a run, and that no cascade follows. Each says what deletion does. */
const NOT_CASCADED = {
  'agents.active_version_id': 'goes with the agent',
  'agents.canary_version_id': 'goes with the agent',
  'agent_runs.version_id': 'goes with the agent, or is detached',
  'run_bindings.agent_id': 'refuses',
  'run_bindings.version_id': 'refuses',
  'triggers.agent': 'refuses',
  'state_entries.run_id': 'goes with the agent',
  'state_entries.version_id': 'goes with the agent',
  'run_endings.agent_id': "stays in the environment's figures",
  'run_endings.run_id': "stays in the environment's figures",
  'run_endings.version_id': "stays in the environment's figures",
};

it('knows what becomes of every column that names an agent, a version or a run', async () => {
  const columns = await pawl.sql(`
    select c.relname || '.' || a.attname as name
    from pg_attribute a join pg_class c on c.oid = a.attrelid
      left join pg_constraint k on k.conrelid = c.oid and k.contype = 'f' and a.attnum = any(k.conkey)
    where c.relnamespace = 'pawl'::regnamespace and c.relkind = 'r'
      and (k.confrelid = any('{pawl.agents,pawl.agent_versions,pawl.agent_runs}'::regclass[])
        or a.attname ~ '(^|_)(agent|(agent|version|run)_id)$')
    group by 1 having not coalesce(bool_or(k.confdeltype in ('c', 'n')), false)`);
  expect(columns.map(({ name }) => name).sort()).toEqual(Object.keys(NOT_CASCADED).sort());
});
