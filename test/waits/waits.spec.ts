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
import { CODE_OF, ended, makeDue, waitingAt, WAITING_RUN } from '../support/waits.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const withShop = (files: Record<string, string>, more = {}) =>
  granted(pawl, files, { tools: { shop: shopAt(shop.url) }, ...more });
const rest = async (files: Record<string, string>, more = {}) =>
  (await withShop(files, more)).run({}, WAITING_RUN);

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
       update pawl.alarms set due_at = due_at - interval '31 days' where run_id = '${run.id}';
       select pawl_queue.reschedule_jobs(array[id], run_at => run_at - interval '31 days')
       from pawl_queue.jobs where key = 'queue-alarms'`,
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
