import { readEvents } from '../support/events.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { takeJobsAway } from '../support/jobs.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl({
  variables: { ...LOOPBACK.variables, PAWL_MAX_CALLS: '20' },
});
const shop = useRecordingServer();
const tools = () => ({ tools: { shop: shopAt(shop.url) } });

const read = (id: string, after?: number, count?: number) => readEvents(pawl, id, after, count);
const valuesOf = async ({ id }: any) => (await read(id)).map(({ value }) => value);

it.each([
  [
    'Python',
    python(
      'pawl.emit("a")\npawl.step("s", lambda: pawl.emit({"b": ["\\0"]}))\npawl.emit("a")\npawl.call("tool.shop.refund", {"amount": 1})\npawl.emit(None)',
    ),
  ],
  [
    'TypeScript',
    node(
      'pawl.emit("a");\nawait pawl.step("s", () => void pawl.emit({ b: ["\\0"] }));\nawait pawl.emit("a");\nawait pawl.call("tool.shop.refund", { amount: 1 });\npawl.emit(null);',
    ),
  ],
])('%s emits each value once across a suspension, and none into its log', async (_, files) => {
  const run = await resume(pawl, await runGranted(pawl, files, tools()));
  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null, logText: '' });
  expect(await valuesOf(run)).toEqual(['a', { b: ['\0'] }, 'a', null]);
});

it('gives a reader that reconnects across a suspension and a takeover every value once, in order', async () => {
  const code = `for n in range(30):
    pawl.emit(n)
    if n == 9: pawl.call("tool.shop.refund", {"amount": 1})
    if n == 19: pawl.call("tool.shop.order", {"id": "slow"})`;
  const answer = shop.handle;
  shop.handle = (request, response) => shop.seen.length !== 2 && answer(request, response);
  const { run } = await (await granted(pawl, python(code), tools())).dispatch();
  const events = await read(run.id, 0, 7);
  const suspended = await pawl.waitForRun(run.id, GATED_RUN);
  const resuming = resume(pawl, suspended);
  events.push(...(await read(run.id, 7, 10)));
  await until(() => shop.seen.length === 2);
  await takeJobsAway(pawl, 'runs');
  events.push(...(await read(run.id, 17)));
  expect(events).toEqual(
    Array.from({ length: 30 }, (_, n) => ({ position: n + 1, value: n, replacesFrom: null })),
  );
  await resuming;
  expect((await pawl.run(run.id)).attempt).toBeGreaterThan(1);
});

it('takes many more values than a run has calls, with no snapshot, and gives them in pages', async () => {
  const run = await (await pawl.deployed(python('for n in range(250): pawl.emit(n)'))).run();
  const page = async (args: string) =>
    (await pawl.run(run.id, `events(${args}) { nodes { value } pageInfo { hasNextPage endCursor } }`)).events;
  const [first, second] = [await page('first: 200'), await page('first: 200, after: "200"')];
  expect([first.pageInfo, second.pageInfo]).toEqual([
    { hasNextPage: true, endCursor: '200' },
    { hasNextPage: false, endCursor: '250' },
  ]);
  expect([...first.nodes, ...second.nodes]).toEqual(Array.from({ length: 250 }, (_, value) => ({ value })));
  expect(await pawl.run(run.id, 'journalFault')).toEqual({ journalFault: null });
});

it('refuses a value that is too large or is no JSON, and goes on', async () => {
  const code = `for value in "x" * 2**20, {1, 2}, float("nan"):
    try: pawl.emit(value)
    except pawl.CallError as error: pawl.emit(error.code)`;
  expect(await valuesOf(await (await pawl.deployed(python(code))).run())).toEqual([
    'LIMIT_EXCEEDED',
    'NOT_JSON',
    'NOT_JSON',
  ]);
});
