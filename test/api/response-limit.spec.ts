import pg from 'pg';
import { adminCaller } from '../../src/access/index.js';
import { MIB } from '../../src/platform/index.js';
import { SchedulesService } from '../../src/triggers/schedules/schedules.service.js';
import { cliOf } from '../support/cli.js';
import type { AgentClient } from '../support/client.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';

const RUNS = 6;
/** Two of these fit into a response, and three do not. */
const LARGE = 'x'.repeat(0.7 * MIB);
const TOO_LARGE = /^LIMIT_EXCEEDED: The response would be over the limit of 2 MiB .* "first" .* "after"/;
const AGENT = `import pawl
print(pawl.params["text"])
if pawl.params["ask"]:
    pawl.call("tool.gated.go", {"text": pawl.params["text"]})
pawl.output(pawl.params["text"])
`;

const pawl = usePawl({ variables: { PAWL_MAX_RESPONSE_MIB: '2' } });
let agent: AgentClient;
let ended: string;
let suspended: string;

beforeAll(async () => {
  const gated = { type: 'mock', safety: { requiresApproval: true } };
  await applyProject(pawl, projectOf({ tools: { gated }, agents: { big: { tools: ['gated'] } } }));
  agent = await pawl.deployed({ 'agent.py': AGENT, 'data.txt': 'small' }, 'big');
  await agent.deploy({ 'agent.py': AGENT, 'data.txt': LARGE });
  for (let n = 0; n < RUNS / 2; n++) {
    ended = (await agent.run({ text: LARGE, ask: false }, 'id')).id;
    suspended = (await agent.run({ text: LARGE, ask: true }, 'id')).id;
  }
  await pawl.restart({ worker: false });
});

const aliases = (count: number, field: string) =>
  Array.from({ length: count }, (_, n) => `a${n}: ${field}`).join(' ');

/** Asks for too much, and gives how many large values the server read from its database for that. */
async function refuse(query: string) {
  // Statements go through the pool, and repositories through a client.
  const spies = [vi.spyOn(pg.Pool.prototype, 'query'), vi.spyOn(pg.Client.prototype, 'query')];
  const { data, errors } = await pawl.request(query);
  expect(data).toBeNull();
  expect(errors!.map(({ extensions, message }) => `${extensions.code}: ${message}`)).toEqual([
    expect.stringMatching(TOO_LARGE),
  ]);
  const results = await Promise.all(spies.flatMap(({ mock }) => mock.results.map(({ value }) => value)));
  const cells = results.flatMap((result) => result?.rows?.flatMap(Object.values) ?? []);
  return cells.filter((cell) => (Buffer.isBuffer(cell) ? cell : JSON.stringify(cell)).length >= LARGE.length)
    .length;
}

it.each([
  '{ runs(first: 200) { nodes { logText } } }',
  '{ runs { nodes { params } } }',
  '{ runs { nodes { output } } }',
  '{ approvals { nodes { arguments } } }',
  '{ approvals { nodes { run { params } } } }',
  '{ runs { nodes { pendingApprovals { arguments } } } }',
  `{ runs(first: 1) { nodes { ${aliases(3, 'logText')} } } }`,
])('refuses %s, and loads none of it', async (query) => {
  expect(await refuse(query)).toBe(0);
});

it.each([
  ['journal bodies', () => `{ runs(first: 1) { nodes { ${aliases(30, 'journalBody(position: 1)')} } } }`, 3],
  ['files', () => `{ agent(name: "big") { activeVersion { ${aliases(30, 'files { content }')} } } }`, 3],
  ['diffs', () => `{ agent(name: "big") { ${aliases(30, 'diff(from: 1, to: 2) { files { patch } }')} } }`, 3],
  ['whole runs', () => `{ ${aliases(30, `run(id: "${suspended}") { params }`)} }`, 2],
  ['one value', () => `{ run(id: "${suspended}") { ${aliases(30, 'params')} } }`, 0],
])('stops loading aliases of %s at the limit', async (_, query, loaded) => {
  expect(await refuse(query())).toBe(loaded);
});

it('counts names too', () => refuse(`{ runs { nodes { ${LARGE}: __typename } } }`));

it('gives all of it a page at a time, and a whole list of what is small', async () => {
  const logs = [];
  for (let after = '', more = true; more;) {
    const { nodes, pageInfo } = await pawl.query(
      `{ runs(first: 2, after: "${after}") { nodes { logText } pageInfo { endCursor hasNextPage } } }`,
    );
    logs.push(...nodes.map(({ logText }: any) => logText === `${LARGE}\n`));
    ({ endCursor: after, hasNextPage: more } = pageInfo);
  }
  expect(logs).toEqual(Array(RUNS).fill(true));
  expect((await pawl.query('{ approvals { nodes { uses run { id } } } }')).nodes).toHaveLength(RUNS / 2);
});

it('bounds each event of a subscription, and a query on a socket', async () => {
  for (const query of [
    `subscription { runUpdates(id: "${ended}") { logText params output } }`,
    'subscription { pendingApprovals { nodes { arguments } } }',
    '{ runs { nodes { logText } } }',
  ])
    await expect(pawl.subscribe(query).next()).rejects.toThrow(TOO_LARGE);
});

it('gives a log that is over the limit in pieces', async () => {
  await pawl.sql(
    `insert into pawl.run_logs select $1, position, $2 from generate_series(1000, 1003) as position`,
    [ended, Buffer.from(LARGE)],
  );
  await expect(pawl.run(ended, 'logText')).rejects.toThrow(TOO_LARGE);
  let log = '';
  for await (const { text } of pawl.subscribe(`subscription { runLogs(id: "${ended}") { text } }`))
    log += text;
  expect(log === `${LARGE}\n${LARGE.repeat(4)}`).toBe(true);
});

it('says that a mutation whose answer is too large has been made', async () => {
  const selection = `run { ${aliases(3, 'params')} }`;
  await expect(pawl.mutate('runCancel', { id: suspended }, selection)).rejects.toThrow('stays changed');
  expect(await pawl.run(suspended, 'status')).toEqual({ status: 'CANCELLED' });
});

it('has the command read a list that is over the limit in smaller pages', async () => {
  for (let n = 0; n < 3; n++)
    await pawl.must('scheduleSet', {
      name: `s${n}`,
      agent: 'big',
      cron: '0 0 29 2 *',
      params: { text: LARGE },
    });
  await expect(pawl.query('{ schedules { nodes { params } } }')).rejects.toThrow(TOO_LARGE);
  const schedules = await cliOf(pawl).json('schedules', 'list');
  expect(schedules.map(({ name }: any) => name)).toEqual(['s0', 's1', 's2']);
});

it('leaves the code of agents, the detail of changes and the params of schedules out of their pages', async () => {
  const names = Array.from({ length: 30 }, (_, n) => `t${10 + n}`);
  for (const [n, name] of names.entries()) {
    const params = { text: n < 3 ? LARGE : '\0' };
    await pawl.must('scheduleSet', { name, agent: 'big', cron: '0 0 29 2 *', params });
  }
  for (const name of names.slice(0, 3)) await pawl.must('agentCreate', { name, runtime: 'PYTHON' });
  await pawl.sql(`update pawl.agents set code = $1 where name like 't%'`, [LARGE]);

  expect(await refuse('{ agents { nodes { code } } }')).toBe(0);
  vi.restoreAllMocks();
  expect(await refuse('{ changes { nodes { detail } } }')).toBe(0);
  expect((await pawl.query('{ agents(first: 1) { nodes { hasCode code } } }')).nodes).toEqual([
    { hasCode: true, code: AGENT },
  ]);

  const schedules = pawl.get(SchedulesService);
  const listed = (await schedules.list(adminCaller(), { first: 200 })).nodes.slice(-30);
  expect(listed.map(({ name }) => name)).toEqual(names);
  expect(listed[0]!.config).toEqual({ cron: '0 0 29 2 *', timeZone: 'UTC' });
  expect((await schedules.find(adminCaller(), { name: 't39' }))!.config.params).toEqual({ text: '\0' });
  expect((await pawl.query('{ schedules(name: "t39") { nodes { params } } }')).nodes).toEqual([
    { params: { text: '\0' } },
  ]);
});
