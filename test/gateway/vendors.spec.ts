import { bundleOf } from '../support/bundle.js';
import {
  journalOf,
  LOOPBACK,
  python,
  resume,
  runGranted,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { PRICING, sse } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';
import { geminiSays, SOUND, useVendorServer } from '../support/vendor-server.js';

const pawl = usePawl(LOOPBACK);
const vendor = useVendorServer();
const shop = useRecordingServer();
const KEY = 'sk-the-real-key/0123';
const BUDGET = { execution: { maxTotalCostUsd: 5 } };
let sdks: string;
beforeAll(async () => {
  await setSecret(pawl, 'MODEL_KEY', KEY);
  await setSecret(pawl, 'SHORT_KEY', 'ollama');
  sdks = await bundleOf(
    "export { OpenAI, AzureOpenAI } from 'openai'; export { Anthropic } from '@anthropic-ai/sdk';",
  );
});

const providerOf = (type: string, more: object = {}) => ({
  type,
  baseUrl: vendor.url() + (type === 'openai' ? '/v1' : ''),
  apiKeyFrom: 'env:MODEL_KEY',
  ...more,
});
const costsOf = async (run: any) =>
  (await journalOf(pawl, run.id))
    .filter(({ type, uses }) => type === 'RESULT' && uses.startsWith('model'))
    .map(({ detail }) => +(detail.costUsd ?? 0).toFixed(6));

/** Runs code that fills `seen`, and has it wait for an approval before it gives that as its output. */
async function runSdks(code: string, specs: object) {
  const agent = `import * as pawl from 'pawl/agent';
    import { OpenAI, AzureOpenAI, Anthropic } from './sdks.js';
    const messages = [{ role: 'user', content: 'hi' }];
    ${code}
    await pawl.call('tool.shop.refund', { amount: 1, seen });
    pawl.output(seen);`;
  const files = { 'agent.ts': agent, 'sdks.js': sdks };
  const run = await resume(
    pawl,
    await runGranted(pawl, files, { ...specs, tools: { shop: shopAt(shop.url) } }),
  );
  expect(run.error).toBeNull();
  return run;
}

/** `send` gives the answer's text, or a refusal's message. */
const raw = (code: string) =>
  python(`
def send(path, body, headers={}):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    try:
        return urllib.request.urlopen(urllib.request.Request(os.environ["OPENAI_BASE_URL"] + path, data, headers)).read().decode("latin1")
    except urllib.error.HTTPError as error:
        return json.load(error)["error"]["message"]
${code}`);

describe('counting, lists, moderation, audio and images', () => {
  const CODE = `
    const [openai, anthropic] = [new OpenAI(), new Anthropic()];
    const file = new File([Uint8Array.of(0xff, 0, 13, 10, 0x80)], 'a.mp3');
    const speech = await openai.audio.speech.create({ model: 'tts-1', voice: 'ash', input: 'x'.repeat(1000) });
    const seen = {
      speech: Buffer.from(await speech.arrayBuffer()).toString('base64'),
      heard: (await openai.audio.transcriptions.create({ model: 'openai/whisper-1', file, prompt: 'Names' })).text,
      drawn: (await openai.images.generate({ model: 'gpt-image-1.5', prompt: 'A pawl', background: 'opaque' })).data.length,
      edited: (await openai.images.edit({ model: 'dall-e-2', prompt: 'Oil it', image: file, n: 2 })).data.length,
      flagged: (await openai.moderations.create({ input: 'hi' })).results[0].flagged,
      counts: [
        (await openai.responses.inputTokens.count({ model: 'gpt-4o', input: 'hi' })).input_tokens,
        (await anthropic.beta.messages.countTokens({ model: 'claude-sonnet-4-5', messages })).input_tokens,
      ],
      described: (await anthropic.models.retrieve('claude-sonnet-4-5')).id,
      listed: [(await openai.models.list()).data.length, (await anthropic.models.list()).data.map(({ id }) => id)],
    };`;
  const OPENAI = ['tts-1', 'whisper-1', 'gpt-image-1.5', 'dall-e-2', 'omni-moderation-latest', 'gpt-4o'];
  const agent = { models: [...OPENAI.map((id) => `openai/${id}`), 'anthropic/claude-sonnet-4-5'] };

  it('work with the SDKs, are priced under a budget, and are sent once across a resume', async () => {
    const pricing = { 'tts-1': { usdPerMillionCharacters: 15 }, 'dall-e-2': { usdPerImage: 0.02 } };
    const openai = providerOf('openai', { pricing, apiKeyFrom: 'env:SHORT_KEY' });
    const run = await runSdks(CODE, {
      providers: { openai, anthropic: providerOf('anthropic') },
      agent,
      policy: BUDGET,
    });
    expect(run.output).toEqual({
      speech: SOUND.toString('base64'),
      heard: 'heard',
      drawn: 1,
      edited: 1,
      flagged: true,
      counts: [7, 7],
      described: 'described',
      listed: [6, ['claude-sonnet-4-5']],
    });
    expect(vendor.lines()).toEqual([
      ...['audio/speech', 'audio/transcriptions', 'images/generations', 'images/edits', 'moderations'].map(
        (path) => `POST /v1/${path}`,
      ),
      'POST /v1/responses/input_tokens',
      'POST /v1/messages/count_tokens',
      'GET /v1/models/claude-sonnet-4-5',
    ]);
    // whisper-1 is listed at $0.006 a minute, and gpt-image-1.5 at $5 for text in and $32 for an image out.
    expect(await costsOf(run)).toEqual([0.015, 0.012, 0.037, 0.04, 0, 0, 0, 0, 0, 0]);
    const { bytes, headers } = vendor.seen[1]!;
    const form = await new Response(bytes as any, {
      headers: { 'content-type': headers['content-type']! },
    }).formData();
    expect([form.get('model'), [...(await (form.get('file') as File).bytes())]]).toEqual([
      'whisper-1',
      [0xff, 0, 13, 10, 0x80],
    ]);
  });

  it('work against the mock model', async () => {
    const run = await runSdks(CODE, {
      providers: { openai: { type: 'mock' }, anthropic: { type: 'mock' } },
      agent,
    });
    expect(run.output).toMatchObject({ heard: 'This is a mock answer.', drawn: 1, flagged: false });
  });
});

it("serves Azure's client, with the provider's key and headers, at the price of the model behind a deployment", async () => {
  const usual = vendor.handle;
  vendor.handle = (request, response) => {
    const end = response.end.bind(response);
    response.end = ((text: string) => end(text.replace('{', '{"model":"gpt-4o-2024-08-06",'))) as any;
    usual(request, response);
  };
  const run = await runSdks(
    `const azure = new AzureOpenAI({ endpoint: process.env.AZURE_OPENAI_ENDPOINT, apiVersion: '2024-10-21' });
    const pinned = new AzureOpenAI({ apiVersion: '2024-10-21', deployment: 'other' });
    const seen = [
      (await azure.chat.completions.create({ model: 'prod-chat', messages })).choices[0].message.content,
      (await azure.responses.create({ model: 'prod-chat', input: 'hi' })).output_text,
      await pinned.chat.completions.create({ model: 'prod-chat', messages }).catch((error) => error.code),
    ];`,
    {
      providers: {
        azure: providerOf('azure', { headers: { 'Ocp-Apim-Subscription-Key': 'env:SHORT_KEY' } }),
      },
      agent: { model: 'azure/prod-chat' },
    },
  );
  expect(run).toMatchObject({ output: ['re: hi', 're: hi', 'NOT_GRANTED'], costUsd: 0.015 });
  expect(vendor.lines()).toEqual([
    'POST /openai/deployments/prod-chat/chat/completions?api-version=2024-10-21',
    'POST /openai/responses?api-version=2024-10-21',
  ]);
  expect(vendor.seen[0]!.headers).toMatchObject({ 'api-key': KEY, 'ocp-apim-subscription-key': 'ollama' });
  expect(vendor.seen[0]!.headers.authorization).toBeUndefined();
});

it("serves Azure to OpenAI's own client, and keeps the usual variable in Python", async () => {
  const specs = { providers: { azure: providerOf('azure') }, agent: { model: 'azure/chat' } };
  const code = `const { choices } = await new OpenAI().chat.completions.create({ model: 'chat', messages });
    const seen = choices[0].message.content;`;
  expect((await runSdks(code, specs)).output).toBe('re: hi');
  expect((await runGranted(pawl, python('pawl.output(ask("hi"))'), specs)).output).toBe('re: hi');
  expect(vendor.lines()).toEqual(Array(2).fill('POST /openai/v1/chat/completions'));
});

it("answers as the mock model at the vendors' own addresses", async () => {
  const code = `pawl.output([
    fetch("https://api.openai.com/v1/responses", {"model": "m", "input": "x"})["output"][0]["content"][0]["text"],
    fetch("https://generativelanguage.googleapis.com/v1beta/models/m:generateContent", {"contents": []})["candidates"][0]["content"]["parts"][0]["text"]])`;
  const { output } = await runGranted(pawl, python(code), { agent: { model: 'mock/m' } });
  expect(output).toEqual(Array(2).fill('This is a mock answer.'));
});

describe('a request', () => {
  const specs = (more: object = {}) => ({
    providers: { openai: providerOf('openai', { pricing: { gpt: PRICING }, ...more }) },
    agent: { model: 'openai/gpt' },
  });
  const form = (...parts: string[]) =>
    `${parts.map((part) => `--b\r\nContent-Disposition: form-data; ${part}\r\n`).join('')}--b--\r\n`;
  const sendForm = (text: string) =>
    `send("/audio/transcriptions", ${JSON.stringify(text)}.encode("latin1"), {"content-type": "multipart/form-data; boundary=b"})`;
  const MODEL = 'name="model"\r\n\r\ngpt';

  it('arrives byte for byte, but for the name of its model and the request for usage', async () => {
    const json = (model: string, more = '') =>
      `{ "temperature": 1.0,\n"mod\\u0065l" : "${model}", "messages": [{"model": "\\u00e9", "content": "x"}] ${more}}`;
    const upload = form(
      MODEL,
      'name="file"; filename="a.mp3"\r\nContent-Type: audio/mpeg\r\n\r\n\xff\x00\r\n-b',
    );
    const bodies = [json('gpt'), json('openai/gpt', ',"stream":true')];
    const code = `for body in ${JSON.stringify(bodies)}: send("/chat/completions?a=%7e+b", body.encode())\n${sendForm(upload)}`;
    await runGranted(pawl, raw(code), specs());
    expect(vendor.seen.map(({ bytes }) => bytes.toString('latin1'))).toEqual([
      json('gpt'),
      json('gpt', ',"stream":true,"stream_options":{"include_usage":true}'),
      upload,
    ]);
    expect(vendor.seen[0]!.url).toBe('/v1/chat/completions?a=%7e+b');
  });

  it('is refused if the vendor could read it as another', async () => {
    const forms = [
      form(MODEL, 'name="model"\r\n\r\ndear'),
      form(MODEL, 'name="x"; name*=UTF-8\'\'model\r\n\r\ndear'),
      form(MODEL, 'name="x"\r\n\r\n\n--b\nContent-Disposition: form-data; name="model"\n\ndear'),
      form(MODEL, 'name="url"\r\n\r\nhttps://example.com/a.mp3'),
    ];
    const twice = `send("/responses", b'{"model": "dear", "input": "x", "model": "gpt"}')`;
    const { output } = await runGranted(
      pawl,
      raw(`pawl.output([${[twice, ...forms.map(sendForm)].join()}])`),
      specs(),
    );
    expect(output.map((message: string) => message.split(':')[0])).toEqual([
      'ARGUMENTS_INVALID',
      'NOT_GRANTED',
      'ARGUMENTS_INVALID',
      'ARGUMENTS_INVALID',
      'NOT_IN_MANIFEST',
    ]);
    expect(vendor.seen).toEqual([]);
  });

  it('keeps the headers that have a meaning, and is refused for one that the provider does not pass', async () => {
    const code = `pawl.output([send("/responses", {"model": "gpt", "input": "x"}, headers) for headers in (
      {"OpenAI-Beta": "b", "OpenAI-Project": "p", "OpenAI-Organization": "mine", "X-Stainless-Lang": "py", "Authorization": "Bearer mine"},
      {"X-Portkey-Provider": "other"})])`;
    const more = { headers: { 'OpenAI-Organization': { literal: 'ours' } }, passHeaders: ['OpenAI-Project'] };
    const { output } = await runGranted(pawl, raw(code), specs(more));
    expect(output[1]).toMatch(
      /^HEADER_NOT_ALLOWED.*kind: Project.*openai:\s+passHeaders:\s+- x-portkey-provider/s,
    );
    expect(vendor.seen).toHaveLength(1);
    const { headers } = vendor.seen[0]!;
    expect(headers).toMatchObject({
      'openai-beta': 'b',
      'openai-project': 'p',
      'openai-organization': 'ours',
      authorization: `Bearer ${KEY}`,
    });
    expect(headers['x-stainless-lang']).toBeUndefined();
  });
});

describe("a vendor's own tool", () => {
  const CODE = `pawl.output([
    send("/responses", {"model": "gpt-4o", "input": "x", "tools": [tool]})
    for tool in ({"type": "web_search"}, {"type": "code_interpreter", "container": {"type": "auto"}}, {"type": "mcp"})])`;
  const run = (vendorTools: string[], provider: object = {}) =>
    runGranted(pawl, raw(CODE), {
      providers: { openai: providerOf('openai', provider) },
      agent: { model: 'openai/gpt-4o', vendorTools },
      policy: BUDGET,
    });
  beforeEach(() => {
    const output = ['web_search_call', 'web_search_call', 'code_interpreter_call'].map((type) => ({ type }));
    vendor.handle = (_, response) =>
      void response.end(JSON.stringify({ output, usage: { input_tokens: 0, output_tokens: 0 } }));
  });

  it('is denied until the Agent names it, and each use is then paid for', async () => {
    const { output, costUsd } = await run(['web_search']);
    expect(output.slice(1)).toEqual([
      expect.stringMatching(/^NOT_IN_MANIFEST.*kind: Agent.*vendorTools:\s+- code_execution/s),
      expect.stringMatching(/^NOT_IN_MANIFEST.*No grant allows that\.$/s),
    ]);
    expect([vendor.seen.length, costUsd]).toEqual([1, 0.02]);
  });

  it('needs a price under a budget', async () => {
    expect((await run(['code_execution'])).output[1]).toMatch(/^PRICE_UNKNOWN.*usdPerUse.*code_execution/s);
    expect(vendor.seen).toEqual([]);
    expect((await run(['code_execution'], { usdPerUse: { code_execution: 0.03 } })).costUsd).toBe(0.03);
  });

  it('is paid for when the model searches unasked', async () => {
    const model = 'gpt-4o-search-preview';
    const ask = (provider: object) =>
      runGranted(pawl, raw(`pawl.output(send("/chat/completions", {"model": "${model}", "messages": []}))`), {
        providers: { openai: providerOf('openai', provider) },
        agent: { model: `openai/${model}` },
        policy: BUDGET,
      });
    const usage = { prompt_tokens: 0, completion_tokens: 0 };
    vendor.handle = (_, response) => void response.end(JSON.stringify({ choices: [], usage }));
    expect((await ask({})).output).toMatch(/^PRICE_UNKNOWN.*usdPerUse.*web_search/s);
    expect((await ask({ usdPerUse: { web_search: 0.025 } })).costUsd).toBe(0.025);
  });
});

describe("Gemini's stream", () => {
  const STREAM = `
import http.client
try:
    pawl.output(send("/v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse&key=mine", {"contents": [{"parts": [{"text": "x"}]}]}))
except http.client.IncompleteRead as error:
    pawl.output({"cut": error.partial.decode()})`;
  const run = () =>
    runGranted(pawl, raw(STREAM), {
      providers: { google: providerOf('gemini') },
      agent: { model: 'google/gemini-2.5-flash' },
    });
  const begin = (response: any) => response.writeHead(200, { 'content-type': 'text/event-stream' });

  it('is paid for by its last count, thinking included', async () => {
    // $0.30 a million tokens in, and $2.50 a million out.
    expect((await run()).costUsd).toBe(0.00155);
    expect(vendor.lines()).toEqual(['POST /v1beta/models/gemini-2.5-flash:streamGenerateContent?alt=sse']);
    expect(vendor.seen[0]!.headers['x-goog-api-key']).toBe(KEY);
  });

  it('keeps a failure that comes as bare JSON', async () => {
    const failure = JSON.stringify({ error: { code: 503, message: 'Overloaded.' } }, null, 2);
    vendor.handle = (_, response) => begin(response).end(sse(geminiSays('half')) + failure);
    expect((await run()).output).toBe(sse(geminiSays('half')) + failure);
  });

  it('breaks for the agent when it breaks for the gateway, and is not free', async () => {
    vendor.handle = (_, response) =>
      begin(response).write(sse(geminiSays('x'.repeat(4000))), () => response.socket!.end());
    const { output, costUsd } = await run();
    expect(output.cut).toContain('CONNECTION_LOST');
    expect(costUsd).toBeGreaterThan(0.0025);
  });
});
