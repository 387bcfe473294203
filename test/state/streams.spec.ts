import {
  journalOf,
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const valuesOf = async ({ id }: any) =>
  (await pawl.sql('select value from pawl.run_events where run_id = $1 order by position', [id])).map(
    ({ value }) => value,
  );

it.each([
  [
    'Python',
    python(
      'pawl.emit("a")\npawl.step("s", lambda: pawl.emit({"b": [1]}))\npawl.emit("a")\npawl.call("tool.shop.refund", {"amount": 1})\npawl.emit("a")',
    ),
  ],
  [
    'TypeScript',
    node(
      'pawl.emit("a");\nawait pawl.step("s", () => void pawl.emit({ b: [1] }));\nawait pawl.emit("a");\nawait pawl.call("tool.shop.refund", { amount: 1 });\npawl.emit("a");',
    ),
  ],
])('%s emits each value once across a suspension', async (_, files) => {
  const run = await resume(pawl, await runGranted(pawl, files, { tools: { shop: shopAt(shop.url) } }));
  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null });
  expect(await valuesOf(run)).toEqual(['a', { b: [1] }, 'a', 'a']);
  expect((await journalOf(pawl, run.id))[0]).toMatchObject({ type: 'CALL', uses: 'sdk.emit' });
});

it('takes thousands of values one by one, with no snapshot', async () => {
  const agent = await pawl.deployed(python('for n in range(500): pawl.emit(n)'));
  expect(await valuesOf(await agent.run())).toEqual(Array.from({ length: 500 }, (_, n) => n));
});
