import { createHash } from 'node:crypto';
import type { Json, JsonObject } from '../../../platform/index.js';
import { valueAt } from '../../../projects/index.js';
import type { PostedName } from '../endpoints.js';
import type { MOCK_MEDIA } from './mock-media.js';

/** What the mock model says: calls of tools, or text. */
export interface Turn {
  calls: { id: string; name: Json; input: Json }[];
  text: string | null;
}

interface Reply {
  whole: object;
  events?: (string | { type?: string; [field: string]: unknown })[];
}

function chat({ calls, text }: Turn, { model }: JsonObject): Reply {
  const toolCalls = calls.map(({ id, name, input }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const message = { role: 'assistant', content: text, ...(text === null && { tool_calls: toolCalls }) };
  const head = { id: 'chatcmpl-mock', created: 0, model };
  const choice = { index: 0, finish_reason: text === null ? 'tool_calls' : 'stop' };
  const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };
  return {
    whole: { ...head, object: 'chat.completion', choices: [{ ...choice, message }], usage },
    events: [
      { ...head, object: 'chat.completion.chunk', choices: [{ ...choice, delta: message }] },
      '[DONE]',
    ],
  };
}

function responses({ calls, text }: Turn, { model }: JsonObject): Reply {
  const part = { type: 'output_text', text, annotations: [] };
  const message = {
    type: 'message',
    id: 'msg_mock',
    role: 'assistant',
    status: 'completed',
    content: [part],
  };
  const functionCalls = calls.map(({ id, name, input }) => ({
    type: 'function_call',
    id: `fc_${id}`,
    status: 'completed',
    call_id: id,
    name,
    arguments: JSON.stringify(input),
  }));
  const output = text === null ? functionCalls : [message];
  const usage = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };
  const whole = {
    id: 'resp_mock',
    object: 'response',
    created_at: 0,
    model,
    status: 'completed',
    output,
    usage,
  };
  const writing = [
    {
      type: 'response.output_item.added',
      output_index: 0,
      item: { ...message, content: [{ ...part, text: '' }] },
    },
    {
      type: 'response.output_text.delta',
      output_index: 0,
      content_index: 0,
      item_id: message.id,
      delta: text,
    },
    { type: 'response.output_item.done', output_index: 0, item: message },
  ];
  const calling = functionCalls.flatMap((item, index) =>
    [
      { type: 'response.output_item.added', item: { ...item, status: 'in_progress', arguments: '' } },
      { type: 'response.function_call_arguments.delta', item_id: item.id, delta: item.arguments },
      { type: 'response.output_item.done', item },
    ].map((event) => ({ ...event, output_index: index })),
  );
  return {
    whole,
    events: [
      { type: 'response.created', response: { ...whole, status: 'in_progress', output: [] } },
      ...(text === null ? calling : writing),
      { type: 'response.completed', response: whole },
    ],
  };
}

function messages({ calls, text }: Turn, { model }: JsonObject): Reply {
  const content =
    text === null ? calls.map((call) => ({ type: 'tool_use', ...call })) : [{ type: 'text', text }];
  const ending = { stop_reason: text === null ? 'tool_use' : 'end_turn', stop_sequence: null };
  const usage = { input_tokens: 0, output_tokens: 0 };
  const head = { id: 'msg_mock', type: 'message', role: 'assistant', model, usage };
  const blocks = content.flatMap((block, index) => {
    const [empty, delta] =
      'input' in block
        ? [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]
        : [{ text: '' }, { type: 'text_delta', text }];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  });
  return {
    whole: { ...head, content, ...ending },
    events: [
      { type: 'message_start', message: { ...head, content: [] } },
      ...blocks,
      { type: 'message_delta', delta: ending, usage },
      { type: 'message_stop' },
    ],
  };
}

function completions(turn: Turn, { model }: JsonObject): Reply {
  const choices = [{ index: 0, text: turn.text, finish_reason: 'stop' }];
  const whole = { id: 'cmpl-mock', object: 'text_completion', created: 0, model, choices };
  return { whole, events: [whole, '[DONE]'] };
}

function generateContent({ calls, text }: Turn, { model }: JsonObject): Reply {
  const parts =
    text === null ? calls.map(({ name, input }) => ({ functionCall: { name, args: input } })) : [{ text }];
  const whole = {
    candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 0, candidatesTokenCount: 0, totalTokenCount: 0 },
    modelVersion: model,
  };
  return { whole, events: [whole] };
}

/** Equal texts get equal vectors. */
function vectorOf(text: Json | undefined): Float32Array {
  const digest = createHash('md5')
    .update(JSON.stringify(text ?? ''))
    .digest();
  return Float32Array.from(digest, (byte) => byte / 128 - 1);
}

function embeddings(_: Turn, { model, input = '', encoding_format: format }: JsonObject): Reply {
  const data = [input].flat().map((text, index) => {
    const vector = vectorOf(text);
    const embedding = format === 'base64' ? Buffer.from(vector.buffer).toString('base64') : [...vector];
    return { object: 'embedding', index, embedding };
  });
  return { whole: { object: 'list', model, data, usage: { prompt_tokens: 0, total_tokens: 0 } } };
}

const embedded = (request: Json): object => ({
  values: [...vectorOf(valueAt(request, ['content', 'parts']))],
});

export const MOCK_FORMATS: Record<
  Exclude<PostedName, keyof typeof MOCK_MEDIA>,
  (turn: Turn, body: JsonObject) => Reply
> = {
  'chat/completions': chat,
  completions,
  responses,
  'responses/compact': responses,
  messages,
  embeddings,
  ':generateContent': generateContent,
  ':streamGenerateContent': generateContent,
  ':embedContent': (_, body) => ({ whole: { embedding: embedded(body) } }),
  ':batchEmbedContents': (_, { requests = [] }) => ({
    whole: { embeddings: [requests].flat().map(embedded) },
  }),
};
