import { bundleOf } from '../support/bundle.js';
import {
  GATED_RUN,
  granted,
  journalOf,
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { answerAsVendor, replyTo, sse, useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const vendor = useModelServer();
const shop = useRecordingServer();
const KEY = 'sk-the-real-key/0123';
const keyed = () => vendor.granting({ apiKeyFrom: 'env:MODEL_KEY' });
const budget = (maxTotalCostUsd: number) => ({ execution: { maxTotalCostUsd } });
beforeAll(() => setSecret(pawl, 'MODEL_KEY', KEY));

describe("the vendors' own SDKs", () => {
  const AGENT = `
import * as pawl from 'pawl/agent';
import { OpenAI, Anthropic } from './sdks.js';
const [openai, anthropic] = [new OpenAI(), new Anthropic()];
const chat = { model: pawl.model, messages: [{ role: 'user', content: 'hi' }] };
const message = { ...chat, model: 'claude', max_tokens: 100 };
async function joined(stream, textOf) {
  let text = '';
  for await (const event of await stream) text += textOf(event) ?? '';
  return text;
}
const texts = [
  (await openai.chat.completions.create(chat)).choices[0].message.content,
  await joined(openai.chat.completions.create({ ...chat, stream: true }), (chunk) => chunk.choices[0].delta.content),
  (await openai.responses.create({ model: 'gpt', input: 'hi' })).output_text,
  await joined(openai.responses.create({ model: 'gpt', input: 'hi', stream: true }), (event) => event.delta),
  (await anthropic.messages.create(message)).content[0].text,
  await anthropic.messages.stream(message).finalText(),
];
const { data } = await openai.embeddings.create({ model: 'gpt', input: 'hi' });
const denials = await Promise.all([
  openai.chat.completions.create({ ...chat, model: 'other' }).catch((error) => [error.status, error.code]),
  anthropic.messages.create({ ...message, model: 'other' }).catch((error) => [error.status, error.error.error.type]),
]);
await pawl.call('tool.shop.refund', { amount: 1, texts });
pawl.output({ texts, vector: data[0].embedding, denials });`;
  const files = { 'agent.ts': AGENT, 'sdks.js': '' };
  beforeAll(async () => {
    files['sdks.js'] = await bundleOf(
      "export { OpenAI } from 'openai'; export { Anthropic } from '@anthropic-ai/sdk';",
    );
  });

  it('work unchanged, streamed and not, are paid for once, and replay', async () => {
    const run = await resume(
      pawl,
      await runGranted(pawl, files, { ...keyed(), tools: { shop: shopAt(shop.url) } }),
    );
    expect(run).toMatchObject({ error: null, costUsd: 0.14 });
    expect(run.output).toEqual({
      texts: Array(6).fill('re: hi'),
      vector: [0.5, 1],
      denials: Array(2).fill([403, 'NOT_GRANTED']),
    });
    expect(vendor.seen.map(({ headers }) => headers['x-api-key'] ?? headers.authorization)).toEqual([
      ...Array(4).fill(`Bearer ${KEY}`),
      KEY,
      KEY,
      `Bearer ${KEY}`,
    ]);
  });

  it('work against the mock model', async () => {
    const agent = { model: 'mock/gpt', models: ['mock/claude'] };
    const run = await resume(
      pawl,
      await runGranted(pawl, files, { agent, tools: { shop: shopAt(shop.url) } }),
    );
    expect(run).toMatchObject({ costUsd: 0.14, output: { texts: Array(6).fill('This is a mock answer.') } });
    expect(run.output.vector).toHaveLength(16);
  });
});

it('refuses vendor-side tools, remote MCP servers, other models and other endpoints, and journals that', async () => {
  const run = await runGranted(
    pawl,
    python(`
base = os.environ["OPENAI_BASE_URL"]
pawl.output([
    fetch(base + "/responses", {"model": "gpt", "input": "x", "tools": [{"type": "web_search"}]}),
    fetch(base + "/messages", {"model": "claude", "mcp_servers": [{"type": "url", "url": "https://example.com"}]}),
    fetch(base + "/files", {"model": "gpt"}),
    fetch(base + "/messages", {"model": "gpt"}),
    fetch(base + "/responses", b"not json"),
    ask("x", tools=[{"type": "function", "function": {"name": "mine"}}], model="openai/gpt"),
])`),
    vendor.granting(),
  );
  const codes = [...Array(3).fill('NOT_IN_MANIFEST'), 'NOT_GRANTED', 'ARGUMENTS_INVALID'];
  expect(run.output).toEqual([...codes, 're: x']);
  expect(vendor.seen.map(({ json }) => json.model)).toEqual(['gpt']);
  expect((await journalOf(pawl, run.id)).flatMap(({ detail }) => detail.error?.code ?? [])).toEqual(codes);
});

it('sends the provider an integer past 2^53 as the agent wrote it', async () => {
  const code = 'ask("id 9007199254740993", seed=2**63 - 1, metadata={"low": [-2**53 - 1, 1.5]})';
  await runGranted(pawl, python(code), vendor.granting());
  expect(vendor.seen[0]!.body).toBe(
    '{"model": "gpt", "messages": [{"role": "user", "content": "id 9007199254740993"}], ' +
      '"seed": 9223372036854775807, "metadata": {"low": [-9007199254740993, 1.5]}}',
  );
});

it('passes a stream on before it has ended, and masks a secret that is split between chunks', async () => {
  let finish = () => {};
  vendor.handle = (request, response) => {
    const [first, ...rest] = replyTo(request).events;
    const leak = sse({ choices: [{ delta: { content: KEY } }] });
    const cut = leak.indexOf(KEY) + 5;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse(first) + leak.slice(0, cut));
    finish = () => void response.end(leak.slice(cut) + rest.map(sse).join(''));
  };
  const agent = await granted(
    pawl,
    python(`
body = json.dumps({"model": "gpt", "stream": True, "messages": [{"content": "x"}]}).encode()
for line in urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body):
    print(line.decode(), end="")`),
    keyed(),
  );
  const { run } = await agent.dispatch();
  await until(async () => (await pawl.run(run.id)).logText.includes('re: '));
  finish();
  const { logText, costUsd } = await pawl.waitForRun(run.id, GATED_RUN);
  expect(logText).toMatch(/"\[masked]".*\[DONE]/s);
  expect(costUsd).toBe(0.02);
  expect(logText + JSON.stringify(await journalOf(pawl, run.id))).not.toContain(KEY.slice(5));
});

it('prices a known model from the published list, and estimates when no usage is reported', async () => {
  const files = python('ask("x" * 4000)');
  const specs = { ...vendor.granting({ pricing: {} }), agent: { model: 'openai/gpt-4o' } };
  // $2.50 a million tokens in, and $10 a million out.
  expect((await runGranted(pawl, files, specs)).costUsd).toBe(0.0075);
  vendor.handle = (request, response) => sendJson(response, { ...replyTo(request).whole, usage: undefined });
  const run = await runGranted(pawl, files, specs);
  expect(run.costUsd).toBeGreaterThan(0.0025);
  expect((await journalOf(pawl, run.id))[1].detail).toMatchObject({ estimated: true });
});

const STREAM = `
def stream(path, model):
    body = json.dumps({"model": model, "stream": True, "input": "x", "messages": [{"content": "x"}]}).encode()
    return urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + path, body).read().decode()
`;

it("masks a short key in its provider's errors, and leaves what the model writes", async () => {
  await setSecret(pawl, 'SHORT_KEY', 'ollama');
  const error = { error: { message: 'The key ollama is wrong.' } };
  vendor.handle = (request, response) => {
    if (!request.json.stream) return answerAsVendor(request, response);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(sse({ choices: [{ delta: { content: 'ollama run' } }] }) + sse(error));
  };
  const files = python(`${STREAM}pawl.output([ask("ollama pull"), stream("/chat/completions", "gpt")])`);
  const { output } = await runGranted(pawl, files, vendor.granting({ apiKeyFrom: 'env:SHORT_KEY' }));
  expect(output).toEqual(['re: ollama pull', expect.stringMatching(/"ollama run".*The key \[masked] is/s)]);

  vendor.handle = (_, response) => sendJson(response, error, 401);
  const resultWith = async (apiKeyFrom: unknown) =>
    (
      await journalOf(pawl, (await runGranted(pawl, python('ask("x")'), vendor.granting({ apiKeyFrom }))).id)
    ).find(({ type }) => type === 'RESULT');
  expect(await resultWith('env:SHORT_KEY')).toMatchObject({
    body: expect.stringContaining('key [masked] is'),
    detail: { masked: 1 },
  });
  expect((await resultWith({ literal: 'ollama' })).body).toBe(JSON.stringify(error));
  expect(vendor.seen.at(-1)!.headers.authorization).toBe('Bearer ollama');
});

it('stops a run whose hidden reasoning has used up its budget', async () => {
  const usage = { prompt_tokens: 100, completion_tokens: 50, total_tokens: 6050 };
  vendor.handle = (request, response) => sendJson(response, { ...replyTo(request).whole, usage });
  const run = await runGranted(pawl, python('ask("one"), ask("two")'), {
    ...vendor.granting(),
    policy: budget(0.01),
  });
  expect(run).toMatchObject({ costUsd: 0.12, error: { code: 'BUDGET_EXCEEDED' } });
  expect(vendor.seen).toHaveLength(1);
});

it('reads the tier and the compaction out of a stream', async () => {
  const usage = { input_tokens: 1000, output_tokens: 500 };
  const events: Record<string, unknown[]> = {
    completions: [
      { choices: [{ delta: {} }], service_tier: 'priority' },
      { choices: [], usage: { prompt_tokens: 1000, completion_tokens: 500 } },
      '[DONE]',
    ],
    responses: [
      { type: 'response.created', response: { service_tier: 'auto' } },
      { type: 'response.completed', response: { service_tier: 'priority', usage } },
    ],
    messages: [
      { type: 'message_start', message: { usage: { ...usage, speed: 'fast' } } },
      { type: 'message_delta', usage: { ...usage, iterations: [{ type: 'compaction', ...usage }] } },
      { type: 'message_stop' },
    ],
  };
  vendor.handle = ({ url }, response) =>
    response
      .writeHead(200, { 'content-type': 'text/event-stream' })
      .end(events[url.split('/').at(-1)!]!.map(sse).join(''));
  const files = python(
    `${STREAM}stream("/chat/completions", "gpt"), stream("/responses", "gpt"), stream("/messages", "claude")`,
  );
  const journal = await journalOf(pawl, (await runGranted(pawl, files, vendor.granting())).id);
  expect(journal.flatMap(({ detail }) => detail.costUsd ?? [])).toEqual([0.04, 0.04, 0.08]);
});

it('charges for a stream that the agent walks away from', async () => {
  vendor.handle = (request, response) =>
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(sse(replyTo(request).events[0]));
  const files = python(`
body = json.dumps({"model": "gpt", "stream": True, "messages": [{"content": "x"}]}).encode()
urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body).readline()`);
  const run = await runGranted(pawl, files, vendor.granting());
  expect(run.status).toBe('SUCCEEDED');
  expect(run.costUsd).toBeGreaterThan(0);
});

describe('an agent that loops on a model and ignores SIGTERM', () => {
  const looping = (first = '') =>
    python(`
import signal, subprocess
signal.signal(signal.SIGTERM, signal.SIG_IGN)
${first}
while True:
    try: print(ask("again"))
    except Exception: pass`);

  it('is stopped by its budget, across a resume too', async () => {
    const files = looping('ask("one"), ask("two"), pawl.call("tool.shop.refund", {"amount": 1})');
    const specs = { ...vendor.granting(), tools: { shop: shopAt(shop.url) }, policy: budget(0.07) };
    const run = await resume(pawl, await runGranted(pawl, files, specs));
    expect(run).toMatchObject({ costUsd: 0.08, error: { code: 'BUDGET_EXCEEDED' } });
    expect(run.error.message).toContain('maxTotalCostUsd: 0.07');
    expect(run.logText).toBe('re: again\nre: again\nBUDGET_EXCEEDED\n');
    expect(vendor.seen).toHaveLength(4);
  });

  it('loses the gateway at once when it is cancelled', async () => {
    let cut = false;
    vendor.handle = (request, response) =>
      vendor.seen.length < 3 ? answerAsVendor(request, response) : response.on('close', () => (cut = true));
    const { run } = await (await granted(pawl, looping(), vendor.granting())).dispatch();
    await until(() => vendor.seen.length === 3);
    await pawl.must('runCancel', { id: run.id });
    expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'CANCELLED' });
    await until(() => cut);
    expect(vendor.seen).toHaveLength(3);
    expect((await journalOf(pawl, run.id)).at(-1).detail).toMatchObject({ call: 3, interrupted: true });
  });
});

it('keeps 50 parallel calls from running far past a budget', async () => {
  const files = node(
    'await Promise.all(Array.from({ length: 50 }, (_, n) => ask(`${n}`, { max_tokens: 1 })));',
  );
  const run = await runGranted(pawl, files, { ...vendor.granting(), policy: budget(0.1) });
  expect(run.error.code).toBe('BUDGET_EXCEEDED');
  expect(vendor.seen.length).toBeGreaterThanOrEqual(5);
  expect(vendor.seen.length).toBeLessThanOrEqual(6);
});
