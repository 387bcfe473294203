import { randomUUID } from 'node:crypto';

/** What a model says: a text, or the tools that it wants called. */
export type Turn = string | { name: string; input: object }[];

/** A vendor's answer as one JSON value, and as the events of a stream. */
type Format = (turn: Turn, model: string) => { whole: object; events: (object | string)[] };

const idOf = (kind: string) => `${kind}_${randomUUID().slice(0, 8)}`;
const piecesOf = (text: string) => text.match(/.{1,8}/gs)!;

const completions: Format = (turn, model) => {
  const head = { id: idOf('chatcmpl'), created: 1, model };
  const usage = { prompt_tokens: 10, completion_tokens: 5, total_tokens: 15 };
  const [content, calls] = typeof turn === 'string' ? [turn, undefined] : [null, turn];
  const tool_calls = calls?.map(({ name, input }) => ({
    id: idOf('call'),
    type: 'function',
    function: { name, arguments: JSON.stringify(input) },
  }));
  const finish_reason = calls ? 'tool_calls' : 'stop';
  const chunk = (choices: object[]) => ({ ...head, object: 'chat.completion.chunk', choices });
  const deltas =
    tool_calls?.map((call, index) => ({ tool_calls: [{ index, ...call }] })) ??
    piecesOf(content!).map((content) => ({ content }));
  const message = { role: 'assistant', content, tool_calls };
  return {
    whole: { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage },
    events: [
      ...[{ role: 'assistant' }, ...deltas].map((delta) => chunk([{ index: 0, delta, finish_reason: null }])),
      chunk([{ index: 0, delta: {}, finish_reason }]),
      { ...chunk([]), usage },
      '[DONE]',
    ],
  };
};

const responses: Format = (turn, model) => {
  const output: any[] =
    typeof turn === 'string'
      ? [
          {
            type: 'message',
            role: 'assistant',
            content: [{ type: 'output_text', text: turn, annotations: [] }],
          },
        ]
      : turn.map(({ name, input }) => ({
          type: 'function_call',
          call_id: idOf('call'),
          name,
          arguments: JSON.stringify(input),
        }));
  for (const item of output) Object.assign(item, { id: idOf('item'), status: 'completed' });
  const head = { id: idOf('resp'), object: 'response', created_at: 1, model };
  const usage = { input_tokens: 10, output_tokens: 5, total_tokens: 15 };
  const whole = { ...head, status: 'completed', output, usage };
  const eventsOf = (item: any, output_index: number) => [
    { type: 'response.output_item.added', output_index, item },
    ...(typeof turn === 'string' ? piecesOf(turn) : []).map((delta) => ({
      type: 'response.output_text.delta',
      item_id: item.id,
      output_index,
      content_index: 0,
      delta,
    })),
    { type: 'response.output_item.done', output_index, item },
  ];
  return {
    whole,
    events: [
      { type: 'response.created', response: { ...head, status: 'in_progress', output: [] } },
      ...output.flatMap(eventsOf),
      { type: 'response.completed', response: whole },
    ],
  };
};

const messages: Format = (turn, model) => {
  const content: any[] =
    typeof turn === 'string'
      ? [{ type: 'text', text: turn }]
      : turn.map((call) => ({ type: 'tool_use', id: idOf('toolu'), ...call }));
  const usage = { input_tokens: 10, output_tokens: 5 };
  const head = { id: idOf('msg'), type: 'message', role: 'assistant', model, usage };
  const stop_reason = typeof turn === 'string' ? 'end_turn' : 'tool_use';
  const eventsOf = (block: any, index: number) => {
    const [empty, deltas] = block.input
      ? [{ input: {} }, [{ type: 'input_json_delta', partial_json: JSON.stringify(block.input) }]]
      : [{ text: '' }, piecesOf(block.text).map((text) => ({ type: 'text_delta', text }))];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  };
  return {
    whole: { ...head, content, stop_reason },
    events: [
      { type: 'message_start', message: { ...head, content: [] } },
      ...content.flatMap(eventsOf),
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ],
  };
};

/** By the last part of the endpoint's path. */
export const FORMATS: Record<string, Format> = { completions, responses, messages };
