import { moment } from '../../src/cli/arguments.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl();
const TOKEN = `pawlcb_${'0123abcd'.repeat(6)}`;
const ids: Record<string, string> = {};

const RUNS = `query ($search: String, $since: DateTime, $until: DateTime, $first: Int) {
  runs(search: $search, since: $since, until: $until, first: $first) { nodes { id createdAt } } }`;
const list = async (filter: object): Promise<any[]> => (await pawl.query(RUNS, filter)).nodes;
const found = async (filter: object) =>
  (await list(filter)).map(({ id }) => Object.keys(ids).find((name) => ids[name] === id));

beforeAll(async () => {
  const agent = await pawl.deployed({
    'agent.py': 'import pawl\nif "late" in pawl.params: raise TimeoutError("no carrier")',
  });
  ids.paid = (
    await agent.run({ order: 'A-1042', note: 'first\nZürich\0', to: `https://x.test/${TOKEN}` })
  ).id;
  ids.late = (await agent.run({ order: 'A-7', count: 1042, late: "o'neil@shop.test" })).id;
});

it.each([
  ['a-1042', ['paid']],
  ['1042', ['late', 'paid']],
  ['  TIMEOUT   carr ', ['late']],
  ['agent_error', ['late']],
  ['zürich', ['paid']],
  ["o'neil@shop.test", ['late']],
  ['timeout zürich', []],
  ['message', []],
  ["!:*&' \\", []],
  [TOKEN.slice(0, 20), []],
  [TOKEN.slice(7, 20), []],
  [' ', ['late', 'paid']],
])('searches for %j', async (search, expected) => {
  expect(await found({ search })).toEqual(expected);
});

it('finds a run by its id, whole or as lists show it', async () => {
  for (const search of [ids.paid!.toUpperCase(), ids.paid!.slice(-8)])
    expect(await found({ search })).toEqual(['paid']);
});

it('divides runs at a time', async () => {
  const [{ createdAt }] = await list({ first: 1 });
  expect([await found({ since: createdAt }), await found({ until: createdAt })]).toEqual([
    ['late'],
    ['paid'],
  ]);
  expect(moment('2026-03-14T22:00+01:00')).toBe('2026-03-14T21:00:00.000Z');
  expect(() => moment('2026-11-31')).toThrow('a real date');
});

it('gives the newest first when thousands match', async () => {
  await pawl.sql(
    `insert into pawl.agent_runs (id, environment, params, status, created_by, finished_at)
     select ('00000000000070008000' || lpad(n::text, 12, '0'))::uuid, 'default', '{"common": 1}', 'SUCCEEDED', 'history', now()
     from generate_series(1, 2500) n`,
  );
  expect((await list({ search: 'common', first: 2 })).map(({ id }) => id.slice(-4))).toEqual([
    '2500',
    '2499',
  ]);
});
