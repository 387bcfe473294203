import { cliOf } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { DatabaseLine } from '../support/database-line.js';
import { createDatabase } from '../support/database.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  node,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { startPawl, usePawl } from '../support/pawl.js';

const LIMITS = { PAWL_MAX_STATE_VALUE_MIB: '1', PAWL_MAX_STATE_MIB: '2', PAWL_MAX_STATE_KEYS: '5' };
const pawl = usePawl({ variables: { ...LOOPBACK.variables, ...LIMITS } });
const shop = useRecordingServer();

async function stateOf(agent: { name: string }, more = '') {
  const { nodes } = await pawl.query(`{ state(agent: "${agent.name}" ${more}) { nodes { key value } } }`);
  return Object.fromEntries(nodes.map(({ key, value }: any) => [key, value]));
}

it.each([
  [
    'Python',
    python(`s = pawl.state
seen = [s.get("a/1"), s.get("a/1", 7), s.update("n", lambda n: n + [len(n)], [])]
for key in "a/2", "a/1", "a_", "b": s.set(key, {"k": key})
s.delete("b")
s.delete("never")
pawl.session.set("a/1", None)
pawl.output([*seen, s.list("a/"), s.list(), pawl.session.get("a/1", 7), vars(pawl.run)])`),
  ],
  [
    'TypeScript',
    node(`const s = pawl.state;
const seen = [(await s.get("a/1")) ?? null, await s.get("a/1", 7), await s.update("n", (n) => [...n, n.length], [])];
for (const key of ["a/2", "a/1", "a_", "b"]) await s.set(key, { k: key });
await s.delete("b");
await s.delete("never");
await pawl.session.set("a/1", null);
pawl.output([...seen, await s.list("a/"), await s.list(), await pawl.session.get("a/1", 7), pawl.run]);`),
  ],
])('%s keeps state across runs and versions, with no snapshot', async (_, files) => {
  const agent = await pawl.deployed(files);
  const turn = async () => (await agent.dispatch({ session: 's', wait: true })).run;
  const rest = (id: string, version: number) => [
    ['a/1', 'a/2'],
    ['a/1', 'a/2', 'a_', 'n'],
    null,
    { id, agent: agent.name, version, environment: 'default', session: 's' },
  ];
  const first = await turn();
  expect(first).toMatchObject({ error: null, output: [null, 7, [0], ...rest(first.id, 1)] });
  await agent.deploy({ ...files, 'notes.txt': 'changed' });
  const second = await turn();
  expect(second.output).toEqual([{ k: 'a/1' }, { k: 'a/1' }, [0, 1], ...rest(second.id, 2)]);
  expect(await stateOf(agent, 'session: "s"')).toEqual({ 'a/1': null });
});

it('gives a value back exactly as it was written', async () => {
  const code = `value = {"b": 1.0, "2": [1e22, "\\0", "\\ud800"]}
pawl.state.set("é😀", value)
pawl.output(repr(pawl.state.get("é😀")) == repr(value))`;
  expect(await (await pawl.deployed(python(code))).run()).toMatchObject({ error: null, output: true });
});

it('gives a resumed run what it read before, and does not write again', async () => {
  const code = `n = pawl.state.get("n", 0)
pawl.state.set("n", n + 1)
if n == 0: pawl.call("tool.shop.refund", {"amount": 1})
pawl.output([n, pawl.state.get("n")])`;
  const agent = await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } });
  const suspended = await agent.run({}, GATED_RUN);
  expect((await agent.run()).output).toEqual([1, 2]);
  expect(await resume(pawl, suspended)).toMatchObject({ attempt: 2, output: [0, 2] });
});

it('updates once when the connection is lost before a commit, or with its answer', async () => {
  const line = await DatabaseLine.to(await createDatabase());
  const server = await startPawl({ ...LOOPBACK, database: line.url });
  const code =
    'pawl.output(pawl.state.update("n", lambda n: (pawl.call("tool.shop.order", {"id": "1"}), n + 1)[1], 0))';
  const agent = await granted(server, python(code), { tools: { shop: shopAt(shop.url) } });
  const answer = shop.handle;
  for (const [index, when] of (['before', 'after'] as const).entries()) {
    const cut = new Promise((resolve) => {
      shop.handle = (...exchange) => (resolve(line.cutAt('COMMIT', when)), answer(...exchange));
    });
    const { run } = await agent.dispatch();
    await cut;
    line.mend();
    expect(await server.waitForRun(run.id, 'output journalFault')).toEqual({
      output: index + 1,
      journalFault: null,
    });
  }
  expect(shop.seen).toHaveLength(2);
});

it('refuses bad input with a code, and keeps what it had', async () => {
  const code = `def code(work):
    try: return work()
    except pawl.CallError as error: return error.code
s = pawl.state
for key in "abcde": s.set(key, 1)
big = "x" * 900_000
pawl.output([code(work) for work in (
    lambda: s.set("a", "x" * 2**20),
    lambda: s.update("a", lambda _: "x" * 2**20),
    lambda: s.set("f", 1),
    lambda: [s.set(key, big) for key in "dec"],
    lambda: s.set("a", {1}),
    lambda: s.set("", 1),
    lambda: s.get("\\0"),
    lambda: s.get("k" * 401),
    lambda: s.get(1),
    lambda: pawl.session.get("a"),
    lambda: [s.delete("d"), s.set("e", 1), s.set("f", 1)],
)])`;
  const agent = await pawl.deployed(python(code));
  expect((await agent.run()).output).toEqual([
    ...Array(4).fill('LIMIT_EXCEEDED'),
    'NOT_JSON',
    ...Array(4).fill('ARGUMENTS_INVALID'),
    'NO_SESSION',
    [null, null, null],
  ]);
  expect(await stateOf(agent)).toEqual({ a: 1, b: 1, c: 1, e: 1, f: 1 });
});

it('is read and cleared through the API and the command, and a rollback says that it stays', async () => {
  const files = python(
    'for key in "a1", "a2", "b":\n    pawl.state.set(key, key)\n    pawl.session.set(key, [key])',
  );
  const agent = await pawl.deployed(python(''));
  await agent.deploy(files);
  const cli = cliOf(pawl);
  expect(await cli.run(['run', agent.name, '--session', 'u1'])).toMatchObject({ code: 0 });
  const [entries, value, sessions, rollback] = await Promise.all([
    cli.json('state', 'list', agent.name, '--prefix', 'a'),
    cli.json('state', 'get', agent.name, 'b', '--session', 'u1'),
    cli.json('state', 'sessions', agent.name),
    cli.run(['rollback', agent.name, 'v1']),
  ]);
  expect(entries).toMatchObject([{ key: 'a1', version: { number: 2 } }, { key: 'a2' }]);
  expect(value).toEqual(['b']);
  expect(sessions).toMatchObject([{ session: 'u1', keys: 3, bytes: 22 }]);
  expect(rollback.stderr).toContain('A rollback does not undo state. v1 will read what v2 wrote.');

  const clear = (input: object) => pawl.mutate('stateClear', { agent: agent.name, ...input }, 'cleared');
  expect(codesOf(await clear({ session: '' }))).toEqual(['INVALID_INPUT']);
  expect(await clear({ prefix: 'a' })).toMatchObject({ cleared: 2 });
  expect(await cli.json('state', 'clear', agent.name, 'a1', '--session', 'u1', '--yes')).toEqual({
    cleared: 1,
  });
  expect(await stateOf(agent)).toEqual({ b: 'b' });
  expect(await stateOf(agent, 'session: "u1"')).toEqual({ a2: ['a2'], b: ['b'] });
});
