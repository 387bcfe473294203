import { parseAllDocuments } from 'yaml';
import { cliOf } from '../support/cli.js';
import { folderOf, uploadsOf } from '../support/folders.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { projectOf } from '../support/project.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const vendor = useModelServer();

it('says what a new project would have made of recent calls, to a key that may read them', async () => {
  const code = `ask("hi")
for id in "123": pawl.call("tool.shop.order", {"id": id})
for amount in 10, 90: pawl.call("tool.shop.refund", {"amount": amount})`;
  const { providers, agent: models } = vendor.granting();
  const agent = await granted(pawl, python(code), {
    providers,
    agent: models,
    tools: { shop: shopAt(shop.url) },
  });
  expect((await resume(pawl, await resume(pawl, await agent.run({}, GATED_RUN)))).status).toBe('SUCCEEDED');

  const changed: any = shopAt(shop.url);
  changed.operations.refund.safety = { trusted: true };
  changed.operations.refund.schema.properties.amount.maximum = 50;
  const spec = { model: 'anthropic/claude', tools: ['tool.shop.refund', 'tool.shop.note'] };
  const project = projectOf({ providers, tools: { shop: changed }, agents: { [agent.name]: spec } });
  const selection =
    'impact { calls sampled denied { uses calls code } unapproved { uses calls } unusedGrants { grant } }';
  const plan = (client: Pick<typeof pawl, 'must'>) =>
    client.must('snapshotPlan', { files: uploadsOf(project) }, selection, 'SnapshotInput');
  expect((await plan(pawl)).impact).toEqual({
    calls: 6,
    sampled: false,
    denied: [
      { uses: 'tool.shop.order', calls: 3, code: 'NOT_GRANTED' },
      { uses: 'tool.shop.refund', calls: 1, code: 'ARGUMENTS_INVALID' },
      { uses: 'model.gpt', calls: 1, code: 'NOT_GRANTED' },
    ],
    unapproved: [{ uses: 'tool.shop.refund', calls: 2 }],
    unusedGrants: [{ grant: 'tool.shop.note' }],
  });
  expect((await plan(await pawl.withScopes(['APPLY']))).impact).toBeNull();
  expect((await cliOf(pawl).run(['plan', folderOf(project)])).stdout).toContain(
    '5 of the 6 calls of the last 7 days would be denied',
  );
});

it("judges each call's headers and the vendor's tools that it used, also far from the latest", async () => {
  const code = `fetch(pawl.tool_url("shop") + "/orders/1", headers={"x-tenant": "a"})
ask("hi " * 400)
ask("hi " * 400, web_search_options={"search_context_size": "low"})
for n in range(60): pawl.call("tool.shop.order", {"id": "2"})
ask("hi")`;
  const { providers, agent: models } = vendor.granting();
  const plain: any = shopAt(shop.url);
  const agent = await granted(pawl, python(code), {
    providers,
    agent: { ...models, vendorTools: ['web_search'] },
    tools: { shop: { ...plain, http: { ...plain.http, passHeaders: ['x-tenant'] } } },
  });
  expect((await agent.run()).status).toBe('SUCCEEDED');
  const agents = { [agent.name]: { ...models, tools: ['shop'] } };
  const files = uploadsOf(projectOf({ providers, tools: { shop: plain }, agents }));
  const selection = 'impact { sampled denied { uses calls code } }';
  expect((await pawl.must('snapshotPlan', { files }, selection, 'SnapshotInput')).impact).toEqual({
    sampled: false,
    denied: [
      { uses: 'tool.shop.order', calls: 1, code: 'HEADER_NOT_ALLOWED' },
      { uses: 'model.gpt', calls: 1, code: 'NOT_IN_MANIFEST' },
    ],
  });
});

it("prints the smallest YAML that would allow a run's denied calls", async () => {
  const code = 'for id in "12": attempt("tool.shop.order", {"id": id})\nattempt("tool.shop.note", {})';
  const agent = await granted(pawl, python(code), {
    tools: { shop: shopAt(shop.url) },
    agent: { tools: [] },
  });
  const { stdout } = await cliOf(pawl).run(['audit', 'grants', (await agent.run()).id]);
  expect(parseAllDocuments(stdout).map((each) => each.toJS())).toMatchObject([
    { kind: 'Agent', metadata: { name: agent.name }, spec: { tools: ['tool.shop.order', 'tool.shop.note'] } },
  ]);
});
