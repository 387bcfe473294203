import { codesOf } from '../support/client.js';
import { python } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { answerOf, framesOf, get, limitedKey, post, STREAM, valuesIn } from '../support/routes.js';
import { ended, signal, WAITING_RUN } from '../support/waits.js';

const pawl = usePawl({ variables: { PAWL_KEEP_RUN_DAYS: '7' } });

const BUSY = `pawl.state.set("seen", True)
open("/tmp/note", "w").write(pawl.run.id)
pawl.attach("/tmp/note")
url = pawl.callback_url("go")
pawl.emit(url)
`;
const TABLES = ['agent_runs', 'waits', 'alarms', 'run_signals', 'run_callbacks', 'run_events', 'files'];

async function tablesWithRows() {
  await pawl.sql(`update pawl.files set created_at = now() - interval '9 days'`);
  await pawl.must('garbageCollect', {});
  const rows = await pawl.sql(
    TABLES.map((name) => `select '${name}' as name where exists (select from pawl.${name})`).join(
      ' union all ',
    ),
  );
  return rows.map(({ name }: any) => name);
}

let parent: Awaited<ReturnType<typeof pawl.deployed>>;
beforeAll(async () => {
  await pawl.deployed(python(`${BUSY}pawl.output(pawl.wait("go", 86400))`), 'child');
  parent = await pawl.deployed(
    python(`${BUSY}pawl.output([url, pawl.start("child", {}).result()])`),
    'parent',
  );
  await applyProject(pawl, projectOf({ agents: { parent: { agents: ['child'] }, child: {} } }));
});

it('keeps all of a family while it waits, masks its callbacks on each route, and removes it whole', async () => {
  const site = await limitedKey(pawl, { agents: ['parent'] });
  const { id } = await answerOf(post(site, '/agents/parent/runs'));
  const [child] = (await pawl.run(id, 'children { id }')).children;
  await pawl.sql(`update pawl.agent_runs set created_at = now() - interval '9 days'`);
  expect(await tablesWithRows()).toEqual(TABLES.filter((name) => name !== 'run_signals'));

  await signal(site, child, 'go', 1);
  const frames = await framesOf(get(site, `/runs/${id}/events`, STREAM));
  const masked = expect.stringMatching(/pawlcb_\w{8}\[masked\]$/);
  expect(valuesIn(frames)).toEqual([masked]);
  expect(frames.at(-1)!.data.output).toEqual([masked, 1]);
  expect((await answerOf(get(site, `/runs/${id}`))).output).toEqual([masked, 1]);
  const call = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: '_get_run', arguments: { id } },
  };
  const headers = { accept: 'application/json, text/event-stream', 'content-type': 'application/json' };
  expect(await (await post(site, '/mcp', call, headers)).text()).toMatch(/pawlcb_\w{8}\[masked\]/);

  await pawl.sql(`update pawl.agent_runs set finished_at = now() - interval '8 days'`);
  expect(await tablesWithRows()).toEqual([]);
});

it('deletes no agent of a family that waits, and both once it is cancelled', async () => {
  const run = await parent.run({}, WAITING_RUN);
  const remove = async (agent: string) => codesOf(await pawl.mutate('agentDelete', { agent }));
  for (const agent of ['parent', 'child']) {
    await pawl.must('agentArchive', { agent });
    expect(await remove(agent)).toContain('AGENT_IN_USE');
  }
  await pawl.must('runCancel', { id: run.id });
  expect(await remove('child')).toEqual([]);
  expect(await ended(pawl, run, 'children { status files { nodes { name } } }')).toMatchObject({
    status: 'CANCELLED',
    children: [{ status: 'CANCELLED', files: { nodes: [{ name: 'note' }] } }],
  });
  expect(await remove('parent')).toEqual([]);
  expect(await tablesWithRows()).toEqual([]);
});
