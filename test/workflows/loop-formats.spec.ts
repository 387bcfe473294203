import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { LOOPBACK, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { decideAndWait, runWorkflow } from '../support/workflows.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const vendor = useRecordingServer();

/** The vendor gives these answers in turn. One with an `error` has the status 400. */
async function runLoop(type: string, agent: object, answers: any[], tool: object = shopAt(shop.url)) {
  vendor.handle = (_, response) => {
    const answer = answers[vendor.seen.length - 1];
    sendJson(response, answer, answer.error ? 400 : 200);
  };
  const clerk = { model: 'vendor/small', instructions: 'Be brief.', tools: ['shop'], ...agent };
  const flow = { steps: [{ id: 'ask', agent: 'clerk' }], output: { value: '${steps.ask.output}' } };
  const providers = { vendor: { type, baseUrl: vendor.url, apiKeyFrom: { literal: 'key' } } };
  await applyProject(
    pawl,
    projectOf({ providers, tools: { shop: tool }, agents: { clerk }, workflows: { flow } }),
  );
  return runWorkflow(pawl, 'flow');
}

const said = (text: string, more = {}) => ({
  type: 'message',
  role: 'assistant',
  content: [{ type: 'output_text', text }],
  ...more,
});
const chat = (message: object, finish_reason = 'stop') => ({ choices: [{ message, finish_reason }] });

describe('the Responses API', () => {
  const turn = [
    { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'sealed' },
    { type: 'function_call', call_id: 'c1', name: 'shop_refund', arguments: '{"amount":5}' },
  ];
  const ANSWERS = [
    { status: 'completed', output: turn },
    { status: 'completed', output: [said('Let me see.', { phase: 'commentary' }), said('Done.')] },
  ];

  it('gets its reasoning back, with the effort that the Agent sets, across an approval', async () => {
    const agent = { api: 'responses', reasoningEffort: 'high', tools: ['tool.shop.refund'] };
    expect((await decideAndWait(pawl, await runLoop('azure', agent, ANSWERS))).output).toBe('Done.');
    expect(vendor.lines()).toEqual(Array(2).fill('POST /openai/v1/responses'));
    expect(vendor.seen[1]!.json).toEqual({
      model: 'small',
      instructions: 'Be brief.',
      store: false,
      reasoning: { effort: 'high' },
      tools: [expect.objectContaining({ type: 'function', name: 'shop_refund', strict: false })],
      input: [
        { role: 'user', content: '{}' },
        ...turn,
        { type: 'function_call_output', call_id: 'c1', output: expect.stringContaining('"amount":5') },
      ],
    });
  });

  const message =
    "Function tools with reasoning_effort are not supported for it. Use /v1/responses or set reasoning_effort to 'none'.";

  it('is taken up when the model refuses tools on chat completions', async () => {
    const run = await runLoop('openai', {}, [{ error: { message } }, ...ANSWERS]);
    expect((await decideAndWait(pawl, run)).output).toBe('Done.');
    expect(vendor.lines()).toEqual(['POST /chat/completions', 'POST /responses', 'POST /responses']);
    expect(shop.seen).toHaveLength(1);
  });

  it('is left alone when the Agent asks for chat', async () => {
    expect((await runLoop('openai', { api: 'chat' }, [{ error: { message } }])).error.code).toBe(
      'MODEL_ERROR',
    );
  });

  it.each([
    [
      { status: 'incomplete', incomplete_details: { reason: 'max_output_tokens' }, output: [said('Do')] },
      'max_output_tokens',
    ],
    [
      { status: 'completed', output: [{ type: 'message', content: [{ type: 'refusal', refusal: 'No.' }] }] },
      'refusal',
    ],
  ])('takes no unfinished answer for a whole one', async (answer, reason) => {
    const { error } = await runLoop('openai', { api: 'responses' }, [answer]);
    expect(error).toEqual({ code: 'OUTPUT_INVALID', message: expect.stringContaining(reason) });
  });
});

it("reads content that is a list, as Mistral's is, and sends its thinking back", async () => {
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: 'Hm.' }] };
  const tool_calls = [{ id: 'c1', function: { name: 'shop_order', arguments: '{"id":"7"}' } }];
  const run = await runLoop('openai', { reasoningEffort: 'low' }, [
    chat({ content: [thinking], tool_calls }, 'tool_calls'),
    chat({ content: [thinking, { type: 'text', text: 'Do' }, { type: 'text', text: 'ne.' }] }),
  ]);
  expect(run.output).toBe('Done.');
  expect(vendor.seen[1]!.json).toMatchObject({
    reasoning_effort: 'low',
    messages: [{}, {}, { content: [thinking] }, {}],
  });
});

it('asks Gemini through its chat completions', async () => {
  expect((await runLoop('gemini', {}, [chat({ content: 'Done.' })])).output).toBe('Done.');
  expect(vendor.seen).toMatchObject([
    { url: '/v1beta/openai/chat/completions', headers: { authorization: 'Bearer key' } },
  ]);
});

it('offers Anthropic only argument names that it takes, and gives the tool its own', async () => {
  const properties = { $top: { type: 'integer' }, _top: {}, 'filter[id]': {} };
  const operations = {
    list: {
      method: 'POST',
      path: '/list',
      safety: { sideEffects: false },
      schema: { properties, required: ['$top'] },
    },
  };
  const call = {
    type: 'tool_use',
    id: 'c1',
    name: 'shop_list',
    input: { _top_2: 1, _top: 2, filter_id_: 3 },
  };
  const answers = [
    { content: [call], stop_reason: 'tool_use' },
    { content: [{ type: 'text', text: 'Done.' }], stop_reason: 'end_turn' },
  ];
  const run = await runLoop(
    'anthropic',
    { reasoningEffort: 'low' },
    answers,
    shopAt(shop.url, { operations }),
  );
  expect(run.output).toBe('Done.');
  const { tools, messages, output_config } = vendor.seen[1]!.json;
  expect(Object.keys(tools[0].input_schema.properties).sort()).toEqual(['_top', '_top_2', 'filter_id_']);
  expect(tools[0].input_schema).toMatchObject({
    required: ['_top_2'],
    properties: { _top_2: { description: 'The argument $top.' } },
  });
  expect([messages[1].content, output_config]).toEqual([[call], { effort: 'low' }]);
  expect(shop.seen[0]!.json).toEqual({ $top: 1, _top: 2, 'filter[id]': 3 });
});
