import {
  callsIn,
  gistOf,
  readAnswer,
  readPrompt,
  resultsOf,
} from '../../dashboard/src/runs/conversation/read.js';
import { indented } from '../../dashboard/src/runs/parts/indented.js';
import { timeScale } from '../../dashboard/src/runs/timeline/time-scale.js';
import { FORMATS } from '../frameworks/support/vendor-formats.js';
import { sse } from '../support/model-server.js';

const json = JSON.stringify;
const streamOf = (events: (object | string)[]) => events.map((event) => sse(event)).join('');

describe.each(Object.entries(FORMATS))('an answer from /%s', (_, format) => {
  it('reads the same whole and streamed', () => {
    const calls = [1, 2].map((id) => ({ name: 'order', input: { id } }));
    for (const turn of ['The parcel left on Monday.', calls]) {
      const { whole, events } = format(turn, 'model');
      const answer = readAnswer(json(whole))!;
      expect(readAnswer(streamOf(events))).toEqual(answer);
      expect(answer.messages[0]!.parts.map(({ text }) => text)).toEqual(
        turn === calls ? ['{"id":1}', '{"id":2}'] : [turn],
      );
    }
  });

  it('keeps what had come when its stream broke off', () => {
    const { events } = format('The parcel left on Monday.', 'model');
    const cut = events.findIndex((event) => json(event).includes('"on Monda"'));
    expect(gistOf(readAnswer(streamOf(events.slice(0, cut)))!)).toBe('The parcel left ');
  });
});

const NEXT_TURNS = {
  chat: {
    messages: [
      { role: 'developer', content: 'Rules' },
      { role: 'user', content: [{ type: 'text', text: 'Task' }] },
      { role: 'assistant', tool_calls: [{ id: 'a', function: { name: 'order', arguments: '{}' } }] },
      { role: 'tool', tool_call_id: 'a', content: '{"paid":5}' },
    ],
    tools: [{ type: 'function', function: { name: 'order' } }],
  },
  responses: {
    instructions: 'Rules',
    input: [
      { role: 'user', content: 'Task' },
      { type: 'function_call', call_id: 'a', name: 'order', arguments: '{}' },
      { type: 'function_call_output', call_id: 'a', output: '{"paid":5}' },
    ],
    tools: [{ type: 'function', name: 'order' }],
  },
  anthropic: {
    system: [{ type: 'text', text: 'Rules' }],
    messages: [
      { role: 'user', content: 'Task' },
      { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'order', input: {} }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'a', content: '{"paid":5}' }] },
    ],
    tools: [{ name: 'order' }],
  },
  gemini: {
    systemInstruction: { parts: [{ text: 'Rules' }] },
    contents: [
      { role: 'user', parts: [{ text: 'Task' }] },
      { role: 'model', parts: [{ functionCall: { name: 'order', args: {} } }] },
      { role: 'user', parts: [{ functionResponse: { name: 'order', response: { paid: 5 } } }] },
    ],
    tools: [{ functionDeclarations: [{ name: 'order' }] }],
  },
};

it.each(Object.entries(NEXT_TURNS))(
  'tells what is new in a prompt of %s, and whose result it is',
  (_, request) => {
    const prompt = readPrompt(json(request))!;
    expect(prompt).toMatchObject({
      system: [{ parts: [{ text: 'Rules' }] }],
      earlier: [{ role: 'user', parts: [{ text: 'Task' }] }, { role: 'assistant' }],
      fresh: [{ role: 'tool' }],
      tools: ['order'],
    });
    const calls = callsIn(prompt.earlier);
    expect([...resultsOf(calls, prompt).values()]).toMatchObject([{ text: '{"paid":5}' }]);
    const stranger = { ...calls[0]!, id: calls[0]!.id && 'b', text: '{"id":2}' };
    expect(resultsOf([stranger], prompt).size).toBe(0);
  },
);

it("joins Gemini's events, as a stream or as a list", () => {
  const parts = [{ text: 'Hm', thought: true }, { text: 'It ' }, { text: 'left.' }];
  const events = parts.map((part) => ({ candidates: [{ content: { parts: [part] } }] }));
  for (const body of [json(events), streamOf(events)])
    expect(readAnswer(body)!.messages[0]!.parts).toEqual([
      { kind: 'thinking', text: 'Hm' },
      { kind: 'text', text: 'It left.' },
    ]);
});

it('takes no embedding or error for a conversation, and is not thrown by any shape', () => {
  expect(readPrompt(json({ input: 'Task' }), 'POST /v1/embeddings')).toBeNull();
  for (const body of ['', 'null', '<html>', json({ error: { message: 'No' } })])
    expect([readPrompt(body), readAnswer(body)]).toEqual([null, null]);
  expect(readPrompt(json({ messages: [null, 5, { role: {}, content: [7, null] }] }))!.fresh).toHaveLength(1);
});

it('lays JSON out without changing a number or a string', () => {
  expect(indented('{"id":12345678901234567890, "a":["{,\\": }"],"b":{}}')).toBe(
    '{\n  "id": 12345678901234567890,\n  "a": [\n    "{,\\": }"\n  ],\n  "b": {}\n}',
  );
});

it("leaves room for the calls around a night's wait, and folds no wait during which something is at work", () => {
  const night = 8 * 3_600_000;
  const wait: [number, number] = [1000, night];
  const { placeOf } = timeScale(
    [0, night + 1000],
    [
      [0, 1000],
      [night, night + 1000],
    ],
    [wait],
  );
  expect([placeOf(1000), placeOf(night)]).toEqual([expect.closeTo(1 / 2.6), expect.closeTo(1.6 / 2.6)]);
  expect(timeScale([0, night], [[0, night]], [wait]).folds).toEqual([]);
});
