import { spawnPawl } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { readEvents } from '../support/events.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { sse, useModelServer } from '../support/model-server.js';
import { TEST_VARIABLES, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { ended, signal, waitingAt } from '../support/waits.js';

const variables = {
  ...LOOPBACK.variables,
  AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
  PAWL_WORKER_TIMEOUT_SECONDS: '2',
  PAWL_RUN_SLOTS: '8',
};
const pawl = usePawl({ worker: false, variables });
const shop = useRecordingServer();
const vendor = useModelServer();

let worker: ReturnType<typeof spawnPawl> | undefined;

async function replaceWorker() {
  await worker?.stop('SIGKILL');
  const env = { ...TEST_VARIABLES, ...variables, DATABASE_URL: pawl.database, PAWL_DATA_DIR: pawl.dataDir };
  worker = spawnPawl(['worker'], { env });
}
beforeAll(replaceWorker);

it('leaves a counter at 50 after 50 runs have updated it, with workers killed among them', async () => {
  const agent = await pawl.deployed(
    python('pawl.output(pawl.state.update("n", lambda n: n + 1, 0))\ntime.sleep(0.1)'),
  );
  const counter = async () =>
    (await pawl.query(`{ state(agent: "${agent.name}") { nodes { value } } }`)).nodes[0]?.value;
  const dispatching = Promise.all(Array.from({ length: 50 }, () => agent.dispatch()));
  for (const count of [5, 25]) {
    await until(async () => (await counter()) >= count);
    await replaceWorker();
  }
  const runs = [];
  for (const { run } of await dispatching) runs.push(await pawl.waitForRun(run.id));
  expect(runs.map(({ output }) => output).sort((a, b) => a - b)).toEqual(
    Array.from({ length: 50 }, (_, n) => n + 1),
  );
  expect(await counter()).toBe(50);
  expect(runs.some(({ attempt }) => attempt > 1)).toBe(true);
});

it("repeats none of a lost answer's words that come again, and replaces those that do not", async () => {
  const code = `body = json.dumps({"model": pawl.model, "stream": True, "messages": [], "user": pawl.params["then"]}).encode()
pawl.emit("start")
for line in urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body):
    if line.startswith(b"data: {"): pawl.emit(json.loads(line[6:])["choices"][0]["delta"]["content"])
pawl.call("tool.shop.refund", {"amount": 1})
if pawl.params["then"] != "a b": pawl.emit("end")`;
  let isLost = false;
  vendor.handle = ({ json }, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const content of (isLost ? json.user : 'a b c').split(' '))
      response.write(sse({ choices: [{ index: 0, delta: { content } }] }));
    if (isLost) response.end(sse('[DONE]'));
  };
  const agent = await granted(pawl, python(code), {
    ...vendor.granting(),
    tools: { shop: shopAt(shop.url) },
  });
  const ids: string[] = [];
  for (const then of ['a b c d', 'a c b', 'a b'])
    ids.push((await agent.dispatch({ params: { then } })).run.id);
  for (const id of ids) await readEvents(pawl, id, 0, 4);
  isLost = true;
  await replaceWorker();

  const streams = ids.map(async (id) => {
    const suspended = await pawl.waitForRun(id, GATED_RUN);
    // The third attempt finds the words of both answers in the journal.
    expect(await resume(pawl, suspended)).toMatchObject({ error: null, attempt: 3 });
    const events = await readEvents(pawl, id);
    return events
      .map(({ value, replacesFrom }) => value + (replacesFrom ? `<${replacesFrom}` : ''))
      .join(' ');
  });
  expect(await Promise.all(streams)).toEqual([
    'start a b c d end',
    'start a b c c<3 b end',
    'start a b c b<3',
  ]);
});

it('gives each wait its outcome once, and starts each child once, with the worker killed amid them', async () => {
  const child = await pawl.deployed(python('pawl.output(pawl.state.update("n", lambda n: n + 1, 0))'));
  const code = `children = [pawl.start("${child.name}", {}) for _ in range(4)]
heard = []
for n in range(3):
    heard.append(pawl.wait("item"))
    pawl.emit(heard[-1])
    pawl.sleep(0.3)
pawl.output([heard, sorted(each.result() for each in children), pawl.ask("Done?")])`;
  const parent = await pawl.deployed(python(code));
  await applyProject(
    pawl,
    projectOf({ agents: { [parent.name]: { agents: [child.name] }, [child.name]: {} } }),
  );
  const { run } = await parent.dispatch();
  await waitingAt(pawl, run, 'SIGNAL');
  await signal(pawl, run, 'item', 1);
  await replaceWorker();
  await signal(pawl, run, 'item', 2);
  await readEvents(pawl, run.id, 0, 2);
  await replaceWorker();
  await signal(pawl, run, 'item', 3);

  const { waits } = await waitingAt(pawl, run, 'QUESTION');
  const answers = ['yes', 'no'];
  const replies = await Promise.all(
    answers.map((answer) => pawl.mutate('questionAnswer', { id: waits[0].id, answer: { answer } })),
  );
  const taken = answers.filter((_, index) => codesOf(replies[index]).length === 0);
  expect(taken).toHaveLength(1);
  expect(await ended(pawl, run)).toMatchObject({ error: null, output: [[1, 2, 3], [1, 2, 3, 4], taken[0]] });
  expect((await readEvents(pawl, run.id)).map(({ value }) => value)).toEqual([1, 2, 3]);
});

it('keeps to a concurrency limit when a run is taken over while it has lent its turn', async () => {
  const code = `if pawl.params["lends"]:
    for _ in range(1000): pawl.sleep(0.9)
time.sleep(60)`;
  const agent = await pawl.deployed(python(code));
  await pawl.must('concurrencyLimitSet', { agent: agent.name, maxRuns: 1 });
  const lender = (await agent.dispatch({ params: { lends: true } })).run;
  const other = (await agent.dispatch({ params: { lends: false } })).run;
  await until(async () => (await pawl.run(other.id)).status === 'RUNNING');
  const { attempt } = await pawl.run(lender.id);
  await replaceWorker();
  await until(async () => (await pawl.run(other.id)).attempt === 2);
  await until(async () => (await pawl.run(lender.id)).status !== 'RUNNING');
  expect(await pawl.run(lender.id)).toMatchObject({ status: 'QUEUED', attempt });
  await pawl.must('runCancel', { id: other.id });
  await until(async () => (await pawl.run(lender.id)).attempt > attempt);
  await pawl.must('runCancel', { id: lender.id });
});
