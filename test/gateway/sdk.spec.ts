import { LOOPBACK, node, python, runGranted, shopAt, useRecordingServer } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const specs = () => ({ tools: { shop: shopAt(shop.url) } });

it.each([
  [
    'Python',
    python(
      'text = "é😀" * 400_000\npawl.output(pawl.call("tool.shop.note", {"text": text})["json"]["text"] == text)',
    ),
  ],
  [
    'TypeScript',
    node(
      'const text = "é😀".repeat(400_000);\npawl.output((await pawl.call("tool.shop.note", { text })).json.text === text);',
    ),
  ],
])('%s gets an answer whole that comes in many pieces', async (_, files) => {
  expect(await runGranted(pawl, files, specs())).toMatchObject({ error: null, output: true });
});

it('gives each of more calls at once than it has connections its own answer', async () => {
  const agent =
    node(`const calls = Array.from({ length: 1100 }, (_, n) => pawl.call('tool.shop.note', { n }));
pawl.output((await Promise.all(calls)).map(({ json }) => json.n));`);
  const run = await runGranted(pawl, agent, specs());
  expect(run).toMatchObject({ error: null, output: Array.from({ length: 1100 }, (_, n) => n) });
  expect(shop.seen).toHaveLength(1100);
});
