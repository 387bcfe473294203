import { spawnPawl } from '../support/cli.js';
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
import { until } from '../support/until.js';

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
pawl.emit("end")`;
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
  for (const then of ['a b c d', 'a c b']) ids.push((await agent.dispatch({ params: { then } })).run.id);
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
  expect(await Promise.all(streams)).toEqual(['start a b c d end', 'start a b c c<3 b end']);
});
