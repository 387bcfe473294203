import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { createDatabase, queryOn } from '../support/database.js';
import { DatabaseLine } from '../support/database-line.js';
import { journalOf, LOOPBACK, node, python, resume, runGranted } from '../support/gateway.js';
import { startPawl, usePawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';

const pawl = usePawl({
  variables: { ...LOOPBACK.variables, PAWL_MAX_CALL_MIB: '1', PAWL_TOOL_TIMEOUT_SECONDS: '10' },
});
let database: string;
let line: DatabaseLine;

beforeAll(async () => {
  database = await createDatabase({ migrated: false });
  line = await DatabaseLine.to(database);
  await queryOn(
    database,
    `create table notes (id serial primary key, body text unique deferrable initially deferred);
     create type mood as enum ('calm', 'a "b"');
     create domain document as jsonb;
     alter database ${new URL(database).pathname.slice(1)} set datestyle = 'SQL, DMY';
     alter database ${new URL(database).pathname.slice(1)} set timezone = 'Asia/Kolkata';`,
  );
});
beforeEach(() => (line.mend(), queryOn(database, 'truncate notes restart identity')));

const read = (statement: string) => ({ statement, safety: { sideEffects: false } });
const write = (statement: string) => ({ statement, safety: { trusted: true } });
const ADD = 'insert into notes (body) values (:body) returning id';
const notes = async () =>
  (await queryOn(database, 'select body from notes order by id')).map(({ body }) => body);
const toolOf = (operations: object, more: object = {}) => ({
  tools: { db: { type: 'postgres', postgres: { url: `${line.url}?sslmode=disable` }, operations, ...more } },
});
const HELPERS = `
def sql(name, **args):
    try:
        return pawl.call("tool.db." + name, args)
    except pawl.CallError as error:
        return json.loads(error.body)["code"] if error.body else f"{error.code}: {error}"
`;
async function outputOf(expression: string, specs: object, client = pawl) {
  const run = await runGranted(client, python(`${HELPERS}pawl.output(${expression})`), specs);
  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null });
  return run.output;
}

it('alters no value, on its way in or out', async () => {
  const cases: [string, unknown][] = [
    ['bigint', '9223372036854775807'],
    ['numeric', '12345678901234567890.12345678901234567890'],
    ['numeric(5,2)', '1.50'],
    ['float8', 0.30000000000000004],
    ['float8', 'NaN'],
    ['int', -7],
    ['bool', false],
    ['date', '2024-02-01'],
    ['timestamp', '2024-03-31 02:30:00.123456'],
    ['timestamptz', '2024-02-01 03:04:05.000001+05:30'],
    ['timestamptz', 'infinity'],
    ['bytea', '\\x00ff5c'],
    ['text', `'); drop table notes; -- :x $1 é😀`],
    ['text', null],
    ['text[]', ['a,b', null, 'NULL', '"\\', '']],
    [
      'int[]',
      [
        [1, 2],
        [3, null],
      ],
    ],
    ['int[]', '[0:1]={1,2}'],
    ['mood[]', ['calm', 'a "b"']],
    ['jsonb', []],
    ['jsonb', '123'],
    ['document', [1, { a: null }]],
    ['jsonb[]', [[1], { a: 'b' }]],
  ];
  const statement = `select ${cases.map(([type], n) => `:v${n}::${type} as v${n}`).join(', ')}`;
  const args = Object.fromEntries(cases.map(([, value], n) => [`v${n}`, value]));
  const code = `pawl.output(await pawl.call('tool.db.echo', ${JSON.stringify(args)}));`;
  const run = await runGranted(pawl, node(code), toolOf({ echo: read(statement) }));
  expect(run).toMatchObject({ error: null });
  expect(run.output).toEqual({ rows: [args], rowCount: 1 });
});

it('lets no operation without side effects write, and tells the agent what the database refused', async () => {
  const operations = {
    add: write(ADD),
    sneak: read(`with added as (${ADD}) select * from added`),
    unlock: read(`do $$ begin set transaction read write; insert into notes (body) values ('x'); end $$`),
    twins: write(`${ADD}, id`),
    big: read('select 9007199254740993::bigint as id'),
  };
  const calls = `sql("add", body="a"), sql("add", body="a"), sql("sneak", body="b"), sql("unlock"), sql("twins", body="c")`;
  expect(await outputOf(`[${calls}, str(sql("big")["rows"][0]["id"])]`, toolOf(operations))).toEqual([
    { rows: [{ id: 1 }], rowCount: 1 },
    ...['23505', '25006', '25001', '42701', '9007199254740993'],
  ]);
  expect(await notes()).toEqual(['a']);
});

it('refuses arguments that do not fit before anybody is asked, and writes once across a resume', async () => {
  const code = `${HELPERS}pawl.output([sql("add", body="first"), sql("ask"), sql("ask", body="a", more=1), sql("ask", body="\\ud800"), sql("ask", body="second")])`;
  const waiting = await runGranted(pawl, python(code), toolOf({ add: write(ADD), ask: { statement: ADD } }));
  expect(waiting.pendingApprovals).toMatchObject([{ arguments: { body: 'second' } }]);
  expect((await resume(pawl, waiting)).output.slice(1, 4)).toEqual([
    expect.stringMatching(/^ARGUMENTS_INVALID.*body is missing/),
    expect.stringMatching(/^ARGUMENTS_INVALID.*more is no parameter/),
    expect.stringMatching(/^ARGUMENTS_INVALID.*cannot store/),
  ]);
  expect(await notes()).toEqual(['first', 'second']);
});

it('undoes a statement that takes too long or yields too much', async () => {
  const operations = {
    slow: write(`${ADD}, pg_sleep(60)`),
    wide: write(`${ADD}, repeat('x', 5000000)`),
    many: read(`select 1 as ${'n'.repeat(60)} from generate_series(1, 30000)`),
  };
  expect(
    await outputOf('[sql("slow", body="a"), sql("wide", body="b"), sql("many")]', toolOf(operations)),
  ).toEqual(['57014', expect.stringMatching(/^LIMIT_EXCEEDED/), expect.stringMatching(/^LIMIT_EXCEEDED/)]);
  expect(await notes()).toEqual([]);
});

it.each([
  ['commit', write(ADD), /^OUTCOME_UNKNOWN/, ['a']],
  ['returning id', write(ADD), /^CONNECTION_LOST.*Nothing was committed/, []],
  ['as body', read('select :body::text as body'), /"body": "a"/, []],
])('sends only a read again when the answer to "%s" is lost', async (text, operation, outcome, stored) => {
  void line.cutAt(text, 'after').then(() => line.mend());
  const specs = toolOf({ go: operation }, { retry: { maxAttempts: 3 } });
  expect(await outputOf('json.dumps(sql("go", body="a")).strip(\'"\')', specs)).toMatch(outcome);
  expect(await notes()).toEqual(stored);
});

it('holds ten connections at most, however many calls are under way', async () => {
  const count = `select pg_sleep(0.05), (select count(*) from pg_stat_activity where datname = current_database() and state = 'active') as busy`;
  const code = `const all = await Promise.all(Array.from({ length: 30 }, () => pawl.call('tool.db.count')));
    pawl.output(Math.max(...all.map(({ rows }) => rows[0].busy)));`;
  const run = await runGranted(pawl, node(code), toolOf({ count: read(count) }));
  expect(run).toMatchObject({ error: null });
  expect(run.output).toBeLessThanOrEqual(10);
});

it('keeps the rule on private addresses, and does not go without encryption unless it is told to', async () => {
  const operations = { one: read('select 1') };
  expect(await outputOf('sql("one")', toolOf(operations), await startPawl())).toMatch(/^EGRESS_DENIED/);
  expect(await outputOf('sql("one")', toolOf(operations, { postgres: { url: line.url } }))).toMatch(
    /^UNREACHABLE.*sslmode=disable/,
  );
});

it("sends the tool's own password, never the server's, and masks it", async () => {
  let heard = '';
  const server = createServer((socket) => {
    socket.once('data', (greeting) => {
      socket.write(Buffer.from('520000000800000003', 'hex'));
      socket.once('data', (password) => {
        heard += `${greeting}${password}`;
        const refusal = Buffer.from(`E....MNot ${password.subarray(5)}\0`);
        refusal.writeInt32BE(refusal.length - 1, 1);
        socket.end(refusal);
      });
    });
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  // Pawl's own new connections get these too.
  vi.stubEnv('PGPASSWORD', 'of-the-server').stubEnv('PGOPTIONS', '-c application_name=of-the-server');
  onTestFinished(() => void vi.unstubAllEnvs());
  await setSecret(pawl, 'DB_PASSWORD', 'p@ss wörd');
  const url = `postgres://me@127.0.0.1:${(server.address() as AddressInfo).port}/shop?sslmode=disable`;
  const toolWith = (password?: string) =>
    toolOf({ one: read('select 1') }, { postgres: { url, password } }).tools.db;
  const run = await runGranted(pawl, python('attempt("tool.own.one"), attempt("tool.none.one")'), {
    tools: { own: toolWith('env:DB_PASSWORD'), none: toolWith() },
  });
  expect(heard).toContain('p@ss wörd');
  expect(heard).not.toContain('of-the-server');
  expect((await journalOf(pawl, run.id))[1].detail.error.message).toContain('Not [masked]');
});
