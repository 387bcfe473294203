import { pane, see, useBrowser } from '../support/browser.js';
import { GATED_RUN, grant, resume, shopAt } from '../support/gateway.js';
import { PRICING } from '../support/model-server.js';
import { useVendorServer } from '../support/vendor-server.js';
import { agentFile, useFrameworks } from './support/frameworks.js';
import { useRefundDesk } from './support/refund-desk.js';

const { pawl, deployed, onWorker } = useFrameworks();
const desk = useRefundDesk();
const vendor = useVendorServer();
const browser = useBrowser();

it.each(['langgraph_sync.py', 'openai-agents.ts', 'ai-sdk.ts'])(
  "shows each turn of %s as a conversation, with its own tools' results",
  async (file) => {
    const agent = await deployed(agentFile(file));
    await grant(pawl, agent.name, desk.granting());
    const { id, status } = await onWorker('cold', async () => {
      let run = await agent.run({ orders: ['A-1', 'B-2'] }, GATED_RUN);
      while (run.status === 'SUSPENDED') run = await resume(pawl, run);
      return run;
    });
    expect(status).toBe('SUCCEEDED');

    const page = await browser.open(pawl, `runs/${id}`);
    const details = pane(page, 'Details');
    const turns = page.getByRole('treeitem', { name: /Calls refund/ });
    await turns.nth(1).waitFor();
    const orders = [];
    for (const turn of await turns.all()) {
      await turn.click();
      const answer = details.getByRole('article', { name: 'Assistant' });
      await answer.filter({ hasText: 'rcpt-', hasNotText: orders[0] ?? 'no order' }).waitFor();
      const [order] = /[AB]-\d/.exec(await answer.innerText())!;
      await see(answer, desk.about(`refunds ${order}`).answer.receipt);
      await see(
        details.getByRole('article', { name: 'Tool results' }),
        `${desk.about(`orders ${order}`).answer.paid}`,
      );
      await see(details, '2 earlier messages');
      orders.push(order);
    }
    expect(orders.sort()).toEqual(['A-1', 'B-2']);
  },
);

it("reads what each vendor's own SDK asked and was told, streamed or not", async () => {
  const agent = await deployed(agentFile('vendors.ts'));
  const at = (type: string, path = '') => ({
    type,
    baseUrl: vendor.url() + path,
    apiKeyFrom: { literal: type },
  });
  await grant(pawl, agent.name, {
    providers: {
      openai: at('openai', '/v1'),
      anthropic: at('anthropic'),
      google: at('gemini'),
      azure: { ...at('azure'), alias: 'https://shop.openai.azure.com', pricing: { chat: PRICING } },
    },
    tools: { shop: shopAt(desk.shop.url) },
    agent: {
      models: ['openai/gpt-4o', 'anthropic/claude-sonnet-4-5', 'google/gemini-2.5-flash', 'azure/chat'],
      vendorTools: ['web_search'],
    },
  });
  const { id } = await onWorker('cold', () => agent.run({}, 'id'));
  const page = await browser.open(pawl, `runs/${id}`);
  const turns = page.getByRole('treeitem', { name: /^Model call.*re: hi/ });
  await turns.nth(7).waitFor();
  for (const turn of await turns.all()) {
    const before = page.url();
    await turn.click();
    await page.waitForURL((url) => url.href !== before);
    await see(page.getByRole('article', { name: 'User' }), /^hi$/);
    await see(page.getByRole('article', { name: 'Assistant' }), /^re: hi$/);
  }
});
