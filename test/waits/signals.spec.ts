import { startWorker } from '../../src/server/worker.js';
import { codesOf } from '../support/client.js';
import { decide, granted, LOOPBACK, node, python, shopAt, useRecordingServer } from '../support/gateway.js';
import { startPawl, TEST_VARIABLES, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { CODE_OF, ended, makeDue, signal, WAITING_RUN } from '../support/waits.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const withShop = (files: Record<string, string>, more = {}) =>
  granted(pawl, files, { tools: { shop: shopAt(shop.url) }, ...more });
const rest = async (files: Record<string, string>, more = {}) =>
  (await withShop(files, more)).run({}, WAITING_RUN);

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

  it("is never the address of a worker's probes, where nothing would take it", async () => {
    const server = await startPawl({ worker: false });
    const { app } = await startWorker({
      ...{ host: '127.0.0.1', port: 0, logger: ['error'], database: server.database },
      variables: {
        ...TEST_VARIABLES,
        PAWL_DATA_DIR: server.dataDir,
        AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
      },
    });
    try {
      const agent = await server.deployed(
        python(`${CODE_OF}pawl.output(code_of(lambda: pawl.callback_url("done")))`),
      );
      expect((await agent.run()).output).toBe('PUBLIC_URL_MISSING');
    } finally {
      await app.close();
    }
  });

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
