import { JournalWriter } from '../../src/runs/journal/journal-writer.js';
import { cliOf, runPawl } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { withClient } from '../support/database.js';
import {
  decide,
  granted,
  journalOf,
  LOOPBACK,
  python,
  resume,
  runGranted,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { ADMIN_KEY, startPawl, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const FILES = python(`
text = pawl.call("tool.shop.note", {"text": "é" * 50000})["json"]["text"]
pawl.call("tool.shop.refund", {"amount": len(text) / 1000})`);
const suspended = (client = pawl) => runGranted(client, FILES, { tools: { shop: shopAt(shop.url) } });
const faultOf = async (id: string, client = pawl) => (await client.run(id, 'journalFault')).journalFault;

/** As the database's owner could. */
const tamper = (statement: string, id: string) =>
  pawl.sql(`do $$ begin
    alter table pawl.run_journal disable trigger user;
    ${statement} and run_id = '${id}';
    alter table pawl.run_journal enable trigger user;
  end $$`);

it('is read in pages, with long bodies on request, by keys with READ', async () => {
  const { id } = await resume(pawl, await suspended());
  expect(await journalOf(pawl, id)).toMatchObject(
    ['CALL 1 1', 'RESULT 1 1', 'APPROVAL 2 1', 'DECISION 2 1', 'CALL 2 2', 'RESULT 2 2']
      .map((each) => each.split(' '))
      .map(([type, call, attempt], index) => ({
        type,
        call: Number(call),
        attempt: Number(attempt),
        position: index + 1,
      })),
  );
  const { journal, journalBody } = await pawl.run(
    id,
    'journal(first: 1, after: "1") { nodes { position bodyBytes } } journalBody(position: 2)',
  );
  expect(journal.nodes).toEqual([{ position: 2, bodyBytes: Buffer.byteLength(journalBody) }]);
  expect(JSON.parse(journalBody).json.text).toHaveLength(50000);
  expect(await faultOf(id)).toBeNull();
  await expect(journalOf(await pawl.withScopes(['RUN']), id)).rejects.toThrow('FORBIDDEN');
});

it('refuses an update or a delete, and goes with its run', async () => {
  const { id } = await suspended();
  for (const change of ["update pawl.run_journal set body = ''", 'delete from pawl.run_journal']) {
    await expect(pawl.sql(`${change} where run_id = $1`, [id])).rejects.toThrow('append-only');
  }
  await pawl.sql('delete from pawl.agent_runs where id = $1', [id]);
  expect(await pawl.sql('select from pawl.run_journal where run_id = $1', [id])).toEqual([]);
});

it.each([
  ["update pawl.run_journal set body = '{}' where position = 2", 'Entry 2 was changed'],
  [
    `update pawl.run_journal set detail = replace(detail::text, 'admin', 'other')::json where position = 4`,
    'Entry 4 was changed',
  ],
  [
    "update pawl.run_journal set created_at = now() - interval '1 day' where position = 1",
    'Entry 1 was changed',
  ],
  ['delete from pawl.run_journal where position = 3', 'Entry 3 is missing'],
  ['delete from pawl.run_journal where position > 4', 'followed entry 4 was removed'],
  ['delete from pawl.run_journal where true', 'followed entry 0 was removed'],
])('shows this: %s', async (statement, fault) => {
  const { id } = await resume(pawl, await suspended());
  await tamper(statement, id);
  expect(await faultOf(id)).toContain(fault);
});

it('shows a journal that was erased with its seal, and tells it from one that was always empty', async () => {
  const quiet = await runGranted(pawl, python(''), {});
  const unpinned = await (await (await startPawl()).deployed(python(''))).run({}, 'journalFault');
  expect([await faultOf(quiet.id), unpinned.journalFault]).toEqual([null, null]);
  const { id } = await resume(pawl, await suspended());
  await tamper('delete from pawl.run_journal where true', id);
  await pawl.sql('update pawl.agent_runs set journal_seal = null where id = $1', [id]);
  expect(await faultOf(id)).toContain('Its seal');
  await pawl.sql(
    'update pawl.agent_runs set journal_seal = (select journal_seal from pawl.agent_runs where id = $2) where id = $1',
    [id, quiet.id],
  );
  expect(await faultOf(id)).toContain('followed entry 0 was removed');
});

it('has a request that was too large to read, once, however often the run resumes', async () => {
  const files = python(`
refusal = attempt("tool.shop.note", {"text": "x" * 2**24})
pawl.call("tool.shop.refund", {"amount": 1})
pawl.output(refusal)`);
  const run = await resume(pawl, await runGranted(pawl, files, { tools: { shop: shopAt(shop.url) } }));
  expect(run.output).toBe('LIMIT_EXCEEDED');
  expect((await journalOf(pawl, run.id)).filter(({ type }) => type === 'DENIAL')).toMatchObject([
    { uses: '/call', detail: { error: { code: 'LIMIT_EXCEEDED' } } },
  ]);
});

it('is not resumed from once it has been edited, nor sealed again once it has been cut', async () => {
  const edited = await suspended();
  await tamper("update pawl.run_journal set body = '{}' where position = 2", edited.id);
  expect((await resume(pawl, edited)).error).toEqual({
    code: 'PLATFORM_ERROR',
    message: expect.stringContaining('Entry 2'),
  });
  const cut = await suspended();
  await tamper('delete from pawl.run_journal where position > 1', cut.id);
  expect(codesOf(await decide(pawl, cut.pendingApprovals[0].id))).toEqual(['JOURNAL_BROKEN']);
  expect(shop.lines()).not.toContain('POST /refunds');
});

it('holds across a rotation of the key, and cannot be checked without it', async () => {
  const [older, newer] = ['a'.repeat(32), 'b'.repeat(32)];
  const keys = (PAWL_ENCRYPTION_KEYS: string) => ({
    variables: { ...LOOPBACK.variables, PAWL_ENCRYPTION_KEYS },
  });
  const own = await startPawl(keys(older));
  const run = await suspended(own);
  await own.restart(keys(`${newer},${older}`));
  expect(await resume(own, run)).toMatchObject({ status: 'SUCCEEDED' });
  expect(await faultOf(run.id, own)).toBeNull();
  await own.restart(keys(newer));
  expect(await faultOf(run.id, own)).toContain('does not have the encryption key');
});

it('is checked by `pawl audit verify`', async () => {
  const audit = (...args: string[]) =>
    runPawl(['audit', ...args], { env: { PAWL_URL: pawl.url, PAWL_KEY: ADMIN_KEY } });
  const { id } = await suspended();
  expect(await audit('verify', id)).toMatchObject({ code: 0 });
  expect((await audit('show', id)).stdout).toMatch(/3 .*APPROVAL +tool\.shop\.refund/);
  await tamper('delete from pawl.run_journal where position = 3', id);
  for (const args of [[id], []]) {
    expect(await audit('verify', ...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(id) });
  }
});

describe('a read', () => {
  const READS = 'for id in range(3): pawl.call("tool.shop.order", {"id": id})\n';

  /** Takes the run back to before its second read, as a crash of the database would, while the third is out. */
  async function runThroughCrash(code: string) {
    let seal: string;
    const echo = shop.handle;
    shop.handle = async (request, response) => {
      const [run] = await pawl.sql(
        `select id, journal_seal as seal from pawl.agent_runs where status = 'RUNNING'`,
      );
      if (request.url === '/orders/0') seal = run.seal;
      if (request.url === '/orders/2') {
        await tamper('delete from pawl.run_journal where position > 1', run.id);
        await pawl.sql('update pawl.agent_runs set journal_seal = $2 where id = $1', [run.id, seal]);
      }
      echo(request, response);
    };
    const { id, status } = await runGranted(pawl, python(READS + code), {
      tools: { shop: shopAt(shop.url) },
    });
    expect([status, await faultOf(id)]).toEqual(['SUCCEEDED', null]);
    return (await journalOf(pawl, id)).filter(({ uses }) => uses === 'tool.shop.order');
  }

  it.each([
    ['the result', ''],
    ['a side effect', 'pawl.call("tool.shop.note", {})'],
    ['a write of state', 'pawl.state.set("key", 1)'],
  ])('that the database has lost is written again before %s', async (_, code) => {
    const entries = await runThroughCrash(code);
    expect(entries.map(({ position, attempt }) => [position, attempt])).toEqual(
      [1, 2, 3, 4, 5, 6].map((n) => [n, 1]),
    );
    expect(shop.lines().filter((line) => line.startsWith('GET'))).toHaveLength(3);
  });

  it("shares a statement with other runs' reads, and a run whose row is locked holds up none of them", async () => {
    const echo = shop.handle;
    const held: Parameters<typeof echo>[] = [];
    shop.handle = (...call) => (call[0].url.endsWith('-0') ? void held.push(call) : echo(...call));
    const code = 'for n in range(20): pawl.call("tool.shop.order", {"id": f"{pawl.run.id}-{n}"})';
    const agent = await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } });
    const ids = await Promise.all([1, 2, 3, 4].map(async () => (await agent.dispatch()).run.id as string));
    await until(() => held.length === ids.length);
    await withClient(pawl.database, async (client) => {
      await client.query('begin');
      await client.query('select from pawl.agent_runs where id = $1 for no key update', [ids[0]]);
      for (const call of held) echo(...call);
      await Promise.all(ids.slice(1).map((id) => pawl.waitForRun(id)));
      expect(shop.lines().filter((line) => line.includes(ids[0]!))).toHaveLength(1);
    });
    for (const id of ids) {
      expect([(await pawl.waitForRun(id)).status, await faultOf(id)]).toEqual(['SUCCEEDED', null]);
      const numbers = (await journalOf(pawl, id)).map(({ body }) =>
        Number(body.split(`${id}-`)[1].split('"')[0]),
      );
      expect(numbers).toEqual(Array.from({ length: 40 }, (_, entry) => entry >> 1));
    }
  });

  it('is not what an idempotent side effect counts as, which waits for the disk', async () => {
    const tool = shopAt(shop.url);
    Object.assign(tool.operations.note, { idempotent: true });
    const append = vi.spyOn(JournalWriter.prototype, 'append');
    const files = python('pawl.call("tool.shop.order", {"id": 1})\npawl.call("tool.shop.note", {})');
    await runGranted(pawl, files, { tools: { shop: tool } });
    expect(append.mock.calls.map(([{ isRead = false }]) => isRead)).toEqual([true, true, false, false]);
    append.mockRestore();
  });
});

it("keeps a conversation's prompts as differences, across a resume, and gives each back whole", async () => {
  const files = python(`
text = ""
for turn in range(12):
    text += f"Turn {turn}: " + os.urandom(4000).hex() + "\\n"
    ask(text)
    if turn == 8: pawl.call("tool.shop.refund", {"amount": 1})
pawl.output(text)`);
  const specs = {
    tools: { shop: shopAt(shop.url) },
    providers: { mock: { type: 'mock' } },
    agent: { model: 'mock/m' },
  };
  const { id, output } = await resume(pawl, await runGranted(pawl, files, specs));
  const [{ bytes }] = await pawl.sql(
    `select sum(length(body))::int as bytes from pawl.run_journal where run_id = $1 and type = 'CALL'`,
    [id],
  );
  expect(bytes).toBeLessThan(output.length * 1.05);

  const { journal } = await pawl.run(id, 'journal(first: 200) { nodes { position type body bodyBytes } }');
  const last = journal.nodes.findLast(({ type }: any) => type === 'CALL');
  const { journalBody } = await pawl.run(id, `journalBody(position: ${last.position})`);
  expect(JSON.parse(journalBody).messages[0].content).toBe(output);
  expect(last).toMatchObject({ bodyBytes: journalBody.length, body: journalBody.slice(0, 65536) });
  const table = (await cliOf(pawl).run(['audit', 'show', id])).stdout.trimEnd().split('\n');
  expect(table).toHaveLength(1 + journal.nodes.length);
  expect(table[1]).toMatch(/CALL .* \{.{59}\.\.\.$/);
  expect(table[last.position]).toContain(`(${last.bodyBytes} bytes)`);
  expect(await cliOf(pawl).json('audit', 'show', id)).toMatchObject(journal.nodes);
  expect(await faultOf(id)).toBeNull();
  await tamper('update pawl.run_journal set abridgement = null where position = 3', id);
  expect(await faultOf(id)).toContain('Entry 3 was changed');
});
