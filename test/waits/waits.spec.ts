import type { ServerResponse } from 'node:http';
import { codesOf } from '../support/client.js';
import { queryOn } from '../support/database.js';
import {
  decide,
  grant,
  granted,
  journalOf,
  LOOPBACK,
  node,
  python,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { ended, makeDue, signal, waitingAt, WAITING_RUN } from '../support/waits.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const withShop = (files: Record<string, string>, more = {}) =>
  granted(pawl, files, { tools: { shop: shopAt(shop.url) }, ...more });
const rest = async (files: Record<string, string>, more = {}) =>
  (await withShop(files, more)).run({}, WAITING_RUN);
const CODE_OF = `
def code_of(work):
    try:
        return work()
    except pawl.CallError as error:
        return error.code
`;

describe('a sleep', () => {
  it('ends once, on the old version and snapshot, after its server was stopped past the time', async () => {
    const agent = await withShop(
      python(`import random
drawn = random.random()
pawl.call("tool.shop.note", {"drawn": drawn})
pawl.sleep(30 * 86400)
pawl.call("tool.shop.note", {"drawn": drawn})
pawl.output("v1")`),
    );
    const run = await agent.run({}, WAITING_RUN);
    expect(run).toMatchObject({ status: 'SUSPENDED', waits: [{ kind: 'SLEEP' }] });
    expect((Date.parse(run.waits[0].expiresAt) - Date.now()) / 86_400_000).toBeCloseTo(30);
    await agent.deploy(saying('v2'));
    await grant(pawl, agent.name, {});

    await pawl.stop();
    await queryOn(
      pawl.database,
      `update pawl.waits set expires_at = expires_at - interval '31 days';
       update pawl_queue._private_jobs set run_at = run_at - interval '31 days' where payload ->> 'runId' = '${run.id}'`,
    );
    await Promise.all([pawl.start(), pawl.sibling()]);
    expect(await ended(pawl, run)).toMatchObject({
      output: 'v1',
      attempt: 2,
      version: { number: 1 },
      superseded: true,
      journalFault: null,
    });
    expect(shop.seen.map(({ json }) => json)).toEqual([shop.seen[0]!.json, shop.seen[0]!.json]);
  });

  it.each([
    python(`import datetime as dt
began = time.time()
for _ in range(4): pawl.sleep(dt.timedelta(seconds=0.8))
pawl.sleep_until(dt.datetime.now() + dt.timedelta(seconds=0.1))
pawl.sleep(-1)
pawl.output(time.time() - began)`),
    node(`const began = Date.now();
for (let n = 0; n < 4; n++) await pawl.sleep(0.8);
await pawl.sleepUntil(new Date(Date.now() + 100));
pawl.output((Date.now() - began) / 1000);`),
  ])('keeps its sandbox when it is short, and is not charged to the time limit (%#)', async (files) => {
    const run = await rest(files, { agent: { constraints: { timeoutSeconds: 3 } } });
    expect(run).toMatchObject({ error: null, attempt: 1 });
    expect(run.output).toBeGreaterThanOrEqual(3.3);
  });

  it('refuses bad input with a code, and the run goes on', async () => {
    const run = await rest(
      python(`${CODE_OF}
pawl.output([code_of(work) for work in [
    lambda: pawl.sleep("5"), lambda: pawl.sleep(1e12), lambda: pawl.sleep(float("nan")),
    lambda: pawl.sleep_until(time.time() * 1000), lambda: pawl.sleep_until("tomorrow"),
    lambda: pawl.wait(""), lambda: pawl.wait("a\\0b"), lambda: pawl.callback_url(5),
    lambda: pawl.ask("Which?", [{"name": "x", "type": "colour"}]), lambda: pawl.ask(""),
    lambda: pawl.wait("nothing", 0), lambda: pawl.ask("Anybody?", timeout=0),
]])`),
    );
    const invalid = (count: number) => Array(count).fill('ARGUMENTS_INVALID');
    expect((await ended(pawl, run)).output).toEqual([
      ...invalid(2),
      'NOT_JSON',
      ...invalid(7),
      'WAIT_TIMEOUT',
      'WAIT_TIMEOUT',
    ]);
  });
});

describe('a signal', () => {
  const LISTENER = python(`${CODE_OF}
pawl.wait("go", 3600)
pawl.output([code_of(lambda: pawl.wait("item", 0)) for _ in range(3)])`);

  it('is kept when it is early, and taken once when it is repeated', async () => {
    const run = await rest(LISTENER);
    expect(run).toMatchObject({ status: 'SUSPENDED', waits: [{ kind: 'SIGNAL', signal: 'go' }] });
    const first = () => signal(pawl, run, 'item', { n: 1 }, { idempotencyKey: 'one' });
    expect((await Promise.all([first(), first(), first()])).flatMap(codesOf)).toEqual([]);
    expect(codesOf(await signal(pawl, run, 'item', 9, { idempotencyKey: 'one' }))).toEqual([
      'IDEMPOTENCY_CONFLICT',
    ]);
    expect(codesOf(await signal(pawl, run, 'item', 'x'.repeat(2 ** 20)))).toEqual(['LIMIT_EXCEEDED']);
    expect(codesOf(await signal(pawl, run, ''))).toEqual(['INVALID_INPUT']);
    expect((await signal(pawl, run, 'item', { n: 2 })).run.status).toBe('SUSPENDED');
    await signal(pawl, run, 'go');
    expect(await ended(pawl, run)).toMatchObject({
      output: [{ n: 1 }, { n: 2 }, 'WAIT_TIMEOUT'],
      attempt: 2,
    });
    expect(codesOf(await first())).toEqual([]);
    expect(codesOf(await signal(pawl, run, 'item'))).toEqual(['RUN_ENDED']);
  });

  it('is taken once when it races the timeout', async () => {
    const agent = await withShop(
      python(`${CODE_OF}
first = code_of(lambda: pawl.wait("it", 3600))
pawl.wait("go")
pawl.output([first, code_of(lambda: pawl.wait("it", 0))])`),
    );
    const orders = [
      (run: any) => signal(pawl, run, 'it', 1).then(() => makeDue(pawl, run, 'SIGNAL')),
      (run: any) =>
        makeDue(pawl, run, 'SIGNAL', true)
          .then(() => signal(pawl, run, 'it', 1))
          .then(() => makeDue(pawl, run, 'SIGNAL')),
      (run: any) => Promise.all([signal(pawl, run, 'it', 1), makeDue(pawl, run, 'SIGNAL')]),
    ];
    const outputs = await Promise.all(
      orders.map(async (race) => {
        const run = await agent.run({}, WAITING_RUN);
        await race(run);
        await signal(pawl, run, 'go');
        return (await ended(pawl, run)).output;
      }),
    );
    expect(outputs.slice(0, 2)).toEqual([
      [1, 'WAIT_TIMEOUT'],
      ['WAIT_TIMEOUT', 1],
    ]);
    expect(outputs[2].toSorted()).toEqual([1, 'WAIT_TIMEOUT']);
  });

  describe.each([
    python(`import asyncio
async def first():
    tasks = [asyncio.create_task(pawl.sleep_async(3600)), asyncio.create_task(pawl.wait_async("it"))]
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending: task.cancel()
    return done.pop().result()
async def main():
    won = await first()
    await pawl.wait_async("go")
    pawl.output([won, won or await pawl.wait_async("it", 0)])
asyncio.run(main())`),
    node(`const won = (await Promise.race([pawl.sleep(3600), pawl.wait('it')])) ?? null;
await pawl.wait('go');
pawl.output([won, won ?? (await pawl.wait('it', 0))]);`),
  ])('in a race with a sleep (%#)', (files) => {
    it('wakes the run, or is left to the next wait if it loses, and a resume sees the same winner', async () => {
      const agent = await withShop(files);
      const [early, late] = await Promise.all([agent.run({}, WAITING_RUN), agent.run({}, WAITING_RUN)]);
      expect(early.waits.map(({ kind }: any) => kind)).toEqual(['SLEEP', 'SIGNAL']);
      await signal(pawl, early, 'it', 'early');
      await makeDue(pawl, late, 'SLEEP');
      await until(async () => (await pawl.run(late.id)).status !== 'SUSPENDED');
      await signal(pawl, late, 'it', 'late');
      for (const run of [early, late]) {
        await pawl.waitForRun(run.id);
        await signal(pawl, run, 'go');
      }
      expect(await ended(pawl, early)).toMatchObject({ output: ['early', 'early'], attempt: 3, waits: [] });
      expect(await ended(pawl, late)).toMatchObject({ output: [null, 'late'], attempt: 3 });
    });
  });
});

it("holds its session's next run back while it waits", async () => {
  const agent = await withShop(python('pawl.output(pawl.wait("go"))'));
  const first = (await agent.dispatch({ session: 'chat', wait: true })).run;
  const second = (await agent.dispatch({ session: 'chat' })).run;
  await signal(pawl, second, 'go', 2);
  expect(await pawl.run(second.id)).toMatchObject({ status: 'QUEUED', attempt: 0 });
  await signal(pawl, first, 'go', 1);
  expect([(await ended(pawl, first)).output, (await ended(pawl, second)).output]).toEqual([1, 2]);
});

describe('a callback URL', () => {
  const post = async (url: string, body: string, headers = {}) => {
    const answer = await fetch(url, { method: 'POST', body, headers });
    return answer.ok ? answer.status : ((await answer.json()) as any).errors[0].extensions.code;
  };
  const JSON_TYPE = { 'content-type': 'application/json' };

  it('signals its run, and its token shows nowhere', async () => {
    const run = await rest(
      node(`const url = await pawl.callbackUrl('done');
console.log(url);
await pawl.call('tool.shop.note', { url });
pawl.output([url, await pawl.wait('done'), await pawl.wait('done'), await pawl.wait('done')]);`),
    );
    const { url } = shop.seen[0]!.json;
    expect(await post(`${url.slice(0, -1)}x`, '')).toBe('CALLBACK_NOT_FOUND');
    expect(await post(url, '{', JSON_TYPE)).toBe('BAD_BODY');
    for (let n = 0; n < 2; n++)
      expect(await post(url, '{"id": 9007199254740993}', { ...JSON_TYPE, 'idempotency-key': 'k' })).toBe(202);
    await post(url, 'a=1&b=2&b=3', { 'content-type': 'application/x-www-form-urlencoded' });
    await post(url, 'words');
    const seen = await ended(pawl, run, 'journal { nodes { body } } journalBody(position: 2, base64: true)');
    const masked = `${url.slice(0, -40)}[masked]`;
    expect(seen.output).toEqual([masked, { id: '9007199254740993' }, { a: '1', b: ['2', '3'] }, 'words']);
    expect([seen.logText, atob(seen.journalBody)]).toEqual([`${masked}\n`, `"${masked}"`]);
    expect(JSON.stringify(seen)).not.toContain(url.slice(-40));
    expect(await post(url, '')).toBe('RUN_ENDED');
  });

  it("stays whole through an approver's edit", async () => {
    const policy = { hitl: { interruptOn: { shop: { allowedDecisions: ['edit'] } } } };
    const run = await rest(
      python(
        'pawl.call("tool.shop.refund", {"amount": 9, "url": pawl.callback_url("done")})\npawl.output(pawl.wait("done"))',
      ),
      { policy },
    );
    const [{ id, arguments: shown }] = run.pendingApprovals;
    expect(shown.url).toContain('[masked]');
    await decide(pawl, id, 'EDIT', { arguments: { ...shown, amount: 1 } });
    await post((await until(() => shop.seen[0])).json.url, 'paid');
    expect((await ended(pawl, run)).output).toBe('paid');
  });
});

describe('a question', () => {
  const answer = (id: string, given: unknown) => pawl.mutate('questionAnswer', { id, answer: given });

  it('is listed with the approvals, and stays open until an answer fits its fields', async () => {
    const run = await rest(
      python(`pawl.output(pawl.ask("How many?", [
    {"name": "count", "type": "integer", "required": True, "validation": {"max": 5}},
    {"name": "rush", "type": "boolean", "default": False}]))`),
    );
    const { nodes } = await pawl.query(
      '{ approvals(first: 1, status: PENDING) { nodes { id kind description fields } } }',
    );
    expect(nodes).toMatchObject([
      { id: run.waits[0].id, kind: 'QUESTION', description: 'How many?', fields: [{ name: 'count' }, {}] },
    ]);
    const [{ id }] = nodes;
    const refusals = await Promise.all(
      [{}, { count: 6 }, { count: 1, other: 1 }, 'three'].map((each) => answer(id, each)),
    );
    expect(refusals.flatMap(codesOf)).toEqual([
      'PARAM_REQUIRED',
      'PARAM_INVALID',
      'PARAM_UNKNOWN',
      'INVALID_INPUT',
    ]);
    expect(codesOf(await decide(pawl, id))).toEqual(['DECISION_NOT_ALLOWED']);
    const twice = await Promise.all([answer(id, { count: '3' }), answer(id, { count: '3' })]);
    expect(twice.flatMap(codesOf)).toEqual(['APPROVAL_CLOSED']);
    expect((await ended(pawl, run)).output).toEqual({ count: 3, rush: false });
    expect(await pawl.query(`{ approval(id: "${id}") { status answer } }`)).toEqual({
      status: 'ANSWERED',
      answer: { count: 3, rush: false },
    });
    expect((await journalOf(pawl, run.id))[1].detail.decidedBy).toBe('admin');
  });

  it('takes free text, can be declined, and wakes its run while another is open', async () => {
    const run = await rest(
      node(`pawl.output(await Promise.all([
  pawl.ask('Name?').then((name) => pawl.call('tool.shop.note', { name }).then(() => name)),
  pawl.ask('Age?').catch((error) => error.code),
]));`),
    );
    const idOf = (text: string) => run.waits.find(({ description }: any) => description === text).id;
    await answer(idOf('Name?'), { answer: 'Pawl' });
    await until(() => shop.seen[0]);
    await decide(pawl, idOf('Age?'), 'REJECT');
    expect((await ended(pawl, run)).output).toEqual(['Pawl', 'APPROVAL_REJECTED']);
    expect(shop.seen).toHaveLength(1);
  });
});

describe('other work', () => {
  it.each([
    python(`import subprocess, threading
def work():
    time.sleep(0.4)
    subprocess.run(["sleep", "0.4"])
    pawl.call("tool.shop.note")
thread = threading.Thread(target=work)
thread.start()
pawl.sleep(3600)`),
    python(`import asyncio
async def work():
    await asyncio.sleep(0.4)
    await asyncio.to_thread(pawl.call, "tool.shop.note")
async def main(): await asyncio.gather(pawl.sleep_async(3600), work())
asyncio.run(main())`),
    node(`const work = new Promise((resolve) => setTimeout(resolve, 400)).then(() => pawl.call('tool.shop.note'));
await Promise.all([pawl.sleep(3600), work]);`),
  ])('goes on until all of it is waiting, and is not done again (%#)', async (files) => {
    const run = await rest(files);
    expect([run.status, shop.lines()]).toEqual(['SUSPENDED', ['POST /notes']]);
    await makeDue(pawl, run, 'SLEEP');
    expect([(await ended(pawl, run)).status, shop.lines()]).toEqual(['SUCCEEDED', ['POST /notes']]);
  });

  describe('beside an approval', () => {
    const begin = async () => {
      let held: ServerResponse | undefined;
      shop.handle = ({ method }, response) =>
        method === 'GET' ? (held = response) : sendJson(response, 'ok');
      const agent = await withShop(
        node(
          `await Promise.all([pawl.call('tool.shop.refund', { amount: 1 }), pawl.call('tool.shop.order', { id: 1 })]);`,
        ),
      );
      const run = await waitingAt(pawl, (await agent.dispatch()).run, 'APPROVAL');
      return { run, release: async () => sendJson(await until(() => held), 'ok') };
    };

    it('lets it be decided with no suspension', async () => {
      const { run, release } = await begin();
      await decide(pawl, run.waits[0].id);
      await until(() => shop.lines().includes('POST /refunds'));
      await release();
      expect(await ended(pawl, run)).toMatchObject({ status: 'SUCCEEDED', attempt: 1, journalFault: null });
    });

    it('does not obey a decision that was written straight into the table', async () => {
      const { run, release } = await begin();
      await pawl.sql(`update pawl.waits set status = 'APPROVED', decided_by = 'admin' where run_id = $1`, [
        run.id,
      ]);
      await release();
      expect((await ended(pawl, run)).error).toMatchObject({ code: 'PLATFORM_ERROR' });
      expect(shop.lines()).toEqual(['GET /orders/1']);
    });
  });
});
