import type { ServerResponse } from 'node:http';
import { sendJson, useRecordingServer, type Seen } from './gateway.js';

/** Every call reports 1,000 tokens in and 500 out, which these prices make $0.02. */
export const PRICING = { inputUsdPerMillion: 10, outputUsdPerMillion: 20 };

export const sse = (event: any) =>
  typeof event === 'string'
    ? `data: ${event}\n\n`
    : `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`;

function chat(words: string[], { stream_options }: any) {
  const usage = { prompt_tokens: 1000, completion_tokens: 500, total_tokens: 1500 };
  const chunk = (delta: object, finish_reason: string | null = null) => ({
    id: 'c',
    choices: [{ index: 0, delta, finish_reason }],
  });
  return {
    whole: {
      id: 'c',
      choices: [{ index: 0, message: { role: 'assistant', content: words.join('') } }],
      usage,
    },
    events: [
      ...words.map((content) => chunk({ role: 'assistant', content })),
      chunk({}, 'stop'),
      ...(stream_options?.include_usage ? [{ id: 'c', choices: [], usage }] : []),
      '[DONE]',
    ],
  };
}

function responses(words: string[]) {
  const output = [
    { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: words.join('') }] },
  ];
  const whole = { id: 'r', object: 'response', output, usage: { input_tokens: 1000, output_tokens: 500 } };
  const deltas = words.map((delta) => ({ type: 'response.output_text.delta', delta }));
  const created = { type: 'response.created', response: { id: 'r', output: [], usage: null } };
  return { whole, events: [created, ...deltas, { type: 'response.completed', response: whole }] };
}

function messages(words: string[]) {
  const head = { id: 'm', type: 'message', role: 'assistant' };
  return {
    whole: {
      ...head,
      content: [{ type: 'text', text: words.join('') }],
      usage: { input_tokens: 1000, output_tokens: 500 },
    },
    events: [
      {
        type: 'message_start',
        message: { ...head, content: [], usage: { input_tokens: 1000, output_tokens: 1 } },
      },
      { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
      ...words.map((text) => ({
        type: 'content_block_delta',
        index: 0,
        delta: { type: 'text_delta', text },
      })),
      { type: 'content_block_stop', index: 0 },
      {
        type: 'message_delta',
        delta: { stop_reason: 'end_turn' },
        usage: { input_tokens: null, output_tokens: 500 },
      },
      { type: 'message_stop' },
    ],
  };
}

const embeddings = () => ({
  whole: {
    data: [{ index: 0, embedding: Buffer.from(Float32Array.of(0.5, 1).buffer).toString('base64') }],
    usage: { prompt_tokens: 2000, total_tokens: 2000 },
  },
  events: [],
});

/** What a vendor would send. It says "re: " and then the prompt. */
export function replyTo({ url, json }: Seen) {
  const format = { completions: chat, responses, messages, embeddings }[url.split('/').at(-1)!]!;
  const prompt = json.input ?? json.messages.at(-1).content;
  return format(['re: ', prompt[0]?.text ?? prompt], json);
}

export function answerAsVendor(request: Seen, response: ServerResponse) {
  const { whole, events } = replyTo(request);
  if (!request.json.stream) return sendJson(response, whole);
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) response.write(sse(event));
  response.end();
}

/** Speaks both vendors' formats. `granting()` is a grant of its models `gpt` and `claude`. */
export function useModelServer() {
  const server = useRecordingServer(answerAsVendor);
  const granting = (provider: object = {}) => ({
    providers: {
      openai: { type: 'openai', baseUrl: `${server.url}/v1`, pricing: { gpt: PRICING }, ...provider },
      anthropic: { type: 'anthropic', baseUrl: server.url, pricing: { claude: PRICING }, ...provider },
    },
    agent: { model: 'openai/gpt', models: ['anthropic/claude'] },
  });
  return Object.assign(server, { granting });
}
