import { granted, LOOPBACK, python, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { rehearse } from './reports.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer((_, response) => sendJson(response, { total: 40, customer: 'Private-Name' }));
const vendor = useModelServer();
const specs = () => ({ ...vendor.granting(), tools: { shop: shopAt(shop.url) } });

it('sends only new prompts to a live model, within the cap', async () => {
  const code = 'ask("first")\npawl.call("tool.shop.note", {})';
  const agent = await granted(pawl, python(code), specs());
  await agent.run();
  const loop = 'ask("first")\nfor n in range(9): ask(f"more {n}", max_tokens=1000)';
  await agent.deploy(python(loop), { activate: false, rehearse: false });
  await agent.deploy(python('pawl.call("tool.shop.note", {"text": ask("other")})'), {
    activate: false,
    rehearse: false,
  });
  [shop.seen, vendor.seen] = [[], []];

  const capped = await rehearse(pawl, agent, 2, { liveModels: { maxCostUsd: 0.06 } });
  expect(capped.rehearsal).toMatchObject({ verdict: 'UNRECORDED', spentUsd: expect.closeTo(0.04) });
  const stopped = await rehearse(pawl, agent, 3, { liveModels: { maxCostUsd: 1 } });
  expect(stopped.rehearsal.cases[0].details.rehearsed.calls).toEqual([
    { uses: 'tool.shop.note', arguments: '{"text":"re: other"}' },
  ]);
  expect(vendor.seen.map(({ json }) => json.messages[0].content)).toEqual(['more 0', 'more 1', 'other']);
  expect(shop.seen).toEqual([]);
});

it('holds the cap on live models against an answer of any length, and a prompt of any size', async () => {
  const agent = await granted(pawl, python('pass'), specs());
  await agent.run();
  vendor.handle = ({ json }, response) => {
    const usage = { prompt_tokens: 10, completion_tokens: json.max_tokens ?? 100_000 };
    sendJson(response, { choices: [{ message: { content: 'On and on' } }], usage });
  };
  const live = async (code: string) => {
    const { version } = await agent.deploy(python(code), { activate: false, rehearse: false });
    return (await rehearse(pawl, agent, version.number, { liveModels: { maxCostUsd: 0.1 } })).rehearsal;
  };
  expect(await live('ask("Go on")')).toMatchObject({
    spentUsd: expect.closeTo(0.082, 3),
    cases: [{ verdict: 'UNRECORDED', details: { reason: expect.stringContaining('cut at 4096') } }],
  });
  for (const code of [
    'ask("1 " * 8000, max_tokens=1)',
    'ask("Go on", max_tokens=1, previous_response_id="r")',
  ])
    expect(await live(code)).toMatchObject({ verdict: 'UNRECORDED', spentUsd: 0 });
  expect(vendor.seen).toHaveLength(1);
});
