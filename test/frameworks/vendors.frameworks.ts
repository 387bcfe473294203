import { GATED_RUN, grant, journalOf, resume, shopAt, useRecordingServer } from '../support/gateway.js';
import { PRICING } from '../support/model-server.js';
import { useVendorServer } from '../support/vendor-server.js';
import { agentFile, useFrameworks } from './support/frameworks.js';

const { pawl, deployed, onWorker } = useFrameworks();
const vendor = useVendorServer();
const shop = useRecordingServer();

function granting() {
  const at = (type: string, path = '') => ({
    type,
    baseUrl: vendor.url() + path,
    apiKeyFrom: { literal: type },
  });
  return {
    providers: {
      openai: at('openai', '/v1'),
      anthropic: at('anthropic'),
      google: at('gemini'),
      azure: { ...at('azure'), alias: 'https://shop.openai.azure.com', pricing: { chat: PRICING } },
    },
    tools: { shop: shopAt(shop.url, { http: { baseUrl: shop.url, alias: 'https://shop.test' } }) },
    agent: {
      models: [
        'openai/gpt-4o',
        'openai/whisper-1',
        'anthropic/claude-sonnet-4-5',
        'google/gemini-2.5-flash',
        'google/gemini-embedding-001',
        'azure/chat',
      ],
      vendorTools: ['web_search'],
    },
    policy: { execution: { maxTotalCostUsd: 1 } },
  };
}

/** Runs it up to its approval on one worker, and to its end on another. */
async function runAcrossWorkers(file: string) {
  const agent = await deployed(agentFile(file));
  await grant(pawl, agent.name, granting());
  const suspended = await onWorker('warm', () => agent.run({}, GATED_RUN));
  expect(suspended.error, suspended.logText).toBeNull();
  const run = await onWorker('cold', () => resume(pawl, suspended));
  expect(run.error, run.logText).toBeNull();
  const journal = await journalOf(pawl, run.id);
  expect(journal.filter(({ detail }) => detail.anew)).toEqual([]);
  return { ...run, denied: journal.filter(({ type }) => type === 'DENIAL').map(({ uses }) => uses) };
}

const keysSeen = () =>
  vendor.seen.map(
    ({ headers }) =>
      headers.authorization ?? headers['x-api-key'] ?? headers['api-key'] ?? headers['x-goog-api-key'],
  );
const count = (text: string, part: string) => text.split(part).length - 1;

it("TypeScript's SDKs reach each vendor once, and their tracing is refused with no retry", async () => {
  const { output, logText, denied, costUsd } = await runAcrossWorkers('vendors.ts');
  expect(output).toEqual({
    texts: Array(8).fill('re: hi'),
    listed: ['models/gemini-2.5-flash', 'models/gemini-embedding-001'],
    tokens: 7,
    vector: [0.5, 1],
    refusal: expect.stringMatching(/vendorTools.*web_fetch/s),
  });
  const flash = '/v1beta/models/gemini-2.5-flash';
  expect(vendor.seen.map(({ url }) => url)).toEqual([
    '/v1/chat/completions',
    '/v1/messages',
    '/openai/deployments/chat/chat/completions?api-version=2024-10-21',
    `${flash}:generateContent`,
    ...Array(2).fill(`${flash}:streamGenerateContent?alt=sse`),
    '/v1/messages',
    '/openai/v1/chat/completions?api-version=v1',
    `${flash}:countTokens`,
    '/v1beta/models/gemini-embedding-001:batchEmbedContents',
  ]);
  expect(new Set(keysSeen())).toEqual(new Set(['Bearer openai', 'anthropic', 'azure', 'gemini']));
  expect(costUsd).toBeCloseTo(0.0075 + 2 * 0.0105 + 2 * 0.02 + 3 * 0.00155 + 0.035, 4);
  expect(denied).toEqual(['model.gemini-2.5-flash']);
  expect(count(logText, 'Tracing client error 403')).toBe(1);
  expect(logText).toContain('no tool has the address api.smith.langchain.com/runs');
});

it("Python's do too", async () => {
  const { output, logText, denied } = await runAcrossWorkers('vendors.py');
  expect(output).toEqual({
    texts: ['re: hi', 're: hi', 're: hi', 'heard'],
    tokens: 7,
    listed: ['claude-sonnet-4-5'],
  });
  expect(vendor.seen.map(({ url }) => url.replace('?beta=true', ''))).toEqual([
    '/v1/chat/completions',
    '/v1/messages',
    '/openai/deployments/chat/chat/completions?api-version=2024-10-21',
    '/v1/audio/transcriptions',
    '/v1/messages/count_tokens',
  ]);
  expect(keysSeen()).toEqual(['Bearer openai', 'anthropic', 'azure', 'Bearer openai', 'anthropic']);
  expect(vendor.seen[3]!.bytes.includes(Buffer.of(0xff, 0, 13, 10, 0x80))).toBe(true);
  expect(denied).toEqual([]);
  expect(logText).toContain('no tool has the address api.smith.langchain.com/runs');
});

it("an MCP server starts by its command's name, and its own requests are checked and replayed", async () => {
  const { output, denied } = await runAcrossWorkers('mcp-stdio.ts');
  expect(JSON.parse(output.order)).toEqual({ method: 'GET', url: '/orders/7' });
  expect(output.refused).toContain('NOT_GRANTED');
  expect(denied).toEqual(['GET https://elsewhere.test/']);
  expect(shop.lines()).toEqual(['GET /orders/7', 'POST /refunds']);
});
