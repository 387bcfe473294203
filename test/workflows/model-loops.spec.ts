import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { decideAndWait, runWorkflow, useOutsideWorld, type Turn } from '../support/workflows.js';

const world = useOutsideWorld();
const pawl = usePawl({ variables: { PAWL_EGRESS_ALLOW: '127.0.0.1' } });

const VERDICT = { type: 'object', required: ['ok'], properties: { ok: { type: 'boolean' } } };
const DONE = { text: '{"ok": true}' };

async function runLoop(agent: object, script: Turn[] = [], specs: object = {}) {
  world.script = script;
  const clerk = {
    model: 'openai/small',
    instructions: 'Be brief.',
    tools: ['shop'],
    output: { schema: VERDICT },
    ...agent,
  };
  const steps = [{ id: 'ask', agent: 'clerk', with: { question: '${input.question}' } }];
  const workflows = { flow: { steps, output: { value: '${steps.ask.output}' } } };
  await applyProject(pawl, projectOf({ ...world.project(), agents: { clerk }, workflows, ...specs }));
  return runWorkflow(pawl, 'flow', { question: 'Where is 7?' });
}

describe('on the wire', () => {
  const script: Turn[] = [{ text: 'Looking.', calls: [['shop_order', { id: '7' }]] }, DONE];
  const system = expect.stringMatching(/^Be brief\.\n\n.*JSON Schema.*"required":\["ok"]/s);
  const question = { role: 'user', content: '{"question":"Where is 7?"}' };
  const schema = {
    type: 'object',
    properties: { id: { type: 'string' } },
    required: ['id'],
    additionalProperties: true,
  };
  const offer = { name: 'shop_order', description: 'Calls tool.shop.order.' };

  it("speaks OpenAI's chat completions", async () => {
    const run = await runLoop({ tools: ['tool.shop.order'] }, script);
    expect(run).toMatchObject({ status: 'SUCCEEDED', output: { ok: true }, costUsd: 0.02 });
    expect(world.calls).toEqual(['GET /orders/7']);
    const call = {
      id: 'call_1_0',
      type: 'function',
      function: { name: 'shop_order', arguments: '{"id":"7"}' },
    };
    expect(world.prompts[1]).toEqual({
      model: 'small',
      tools: [{ type: 'function', function: { ...offer, parameters: schema } }],
      messages: [
        { role: 'system', content: system },
        question,
        { role: 'assistant', content: 'Looking.', tool_calls: [call] },
        { role: 'tool', tool_call_id: 'call_1_0', content: '{"got":{}}' },
      ],
    });
  });

  it("speaks Anthropic's messages", async () => {
    const run = await runLoop({ model: 'anthropic/small', tools: ['tool.shop.order'] }, script);
    expect(run).toMatchObject({ status: 'SUCCEEDED', output: { ok: true }, costUsd: 0.02 });
    const call = { type: 'tool_use', id: 'call_1_0', name: 'shop_order', input: { id: '7' } };
    expect(world.prompts[1]).toEqual({
      model: 'small',
      max_tokens: 8192,
      system,
      tools: [{ ...offer, input_schema: schema }],
      messages: [
        question,
        { role: 'assistant', content: [{ type: 'text', text: 'Looking.' }, call] },
        {
          role: 'user',
          content: [{ type: 'tool_result', tool_use_id: 'call_1_0', content: '{"got":{}}', is_error: false }],
        },
      ],
    });
  });

  it('gives each operation a name and a schema that the vendors take', async () => {
    const either = { anyOf: [{ required: ['a'] }, { required: ['b'] }] };
    const operations = {
      'a.b': { schema: either },
      a_b: { description: 'Does b.' },
      ['x'.repeat(60)]: {},
      never: { schema: false },
    };
    const tools = { closed: { type: 'mock', operations }, open: { type: 'mock' } };
    await runLoop({ tools: ['closed', 'open', 'tool.open.default'] }, [DONE], { tools });
    const offers = world.prompts[0].tools.map((each: any) => each.function);
    expect(offers.map(({ name }: any) => name)).toEqual([
      'closed_a_b',
      '1_closed_a_b',
      `closed_${'x'.repeat(51)}`,
      'open_default',
    ]);
    expect(offers[0]).toMatchObject({ description: expect.stringContaining('anyOf') });
    expect(offers[1].description).toBe('Does b.');
    expect(offers[0].parameters).toEqual({ type: 'object', properties: {} });
  });
});

describe.each(['openai/small', 'anthropic/small'])('a loop on %s', (model) => {
  it('tells the model of a call that was refused or failed, and goes on', async () => {
    const calls: Turn['calls'] = [
      ['shop_ordr', {}],
      ['shop_refund', { amount: 'all' }],
      ['shop_note', '{"cut'],
      ['shop_order', { id: 'missing' }],
    ];
    expect(await runLoop({ model }, [{ calls }, DONE])).toMatchObject({ status: 'SUCCEEDED' });
    expect(world.calls).toEqual(['GET /orders/missing']);
    expect(JSON.stringify(world.prompts[1].messages)).toMatch(
      /NOT_GRANTED.*shop_order.*ARGUMENTS_INVALID.*amount.*ARGUMENTS_INVALID.*TOOL_ERROR.*no such order/,
    );
  });

  it('suspends at a gated call, and resumes with no turn or side effect repeated', async () => {
    const calls: Turn['calls'] = [
      ['shop_note', {}],
      ['shop_refund', { amount: 5 }],
    ];
    const run = await runLoop({ model }, [{ calls }, DONE]);
    expect(run.pendingApprovals).toMatchObject([{ uses: 'tool.shop.refund', arguments: { amount: 5 } }]);
    const ended = await decideAndWait(pawl, run);
    expect(ended).toMatchObject({ status: 'SUCCEEDED', costUsd: 0.02 });
    expect(world.prompts).toHaveLength(2);
    expect(world.calls).toEqual(['POST /notes', 'POST /refunds']);
    expect(ended.logText.match(/called tool.shop.note/g)).toHaveLength(1);
  });

  it('takes no answer that was cut short', async () => {
    const run = await runLoop({ model, output: undefined }, [{ text: 'The order is', cutShort: true }]);
    expect(run.error).toMatchObject({
      code: 'OUTPUT_INVALID',
      message: expect.stringContaining('did not finish'),
    });
  });

  it.each(['pause_turn', 'insufficient_system_resource', 'tool_use', null])(
    'takes no answer that ended with %s',
    async (reason) => {
      const run = await runLoop({ model, output: undefined }, [{ text: 'The order is', reason }]);
      expect(run.error).toMatchObject({
        code: 'OUTPUT_INVALID',
        message: expect.stringContaining(reason ?? 'no reason'),
      });
    },
  );

  it('makes no call of a turn that ended in an error', async () => {
    const run = await runLoop({ model }, [{ calls: [['shop_note', {}]], reason: 'error' }, DONE]);
    expect([run.status, world.calls]).toEqual(['FAILED', []]);
  });

  it('asks again after a 200 that holds only an error, pays nothing for it, and quotes the last', async () => {
    const failure = {
      body: { error: { code: 502, message: 'Upstream is down.' } },
      headers: { 'retry-after': '0' },
    };
    const run = await runLoop({ model }, [failure, DONE, ...Array(7).fill(failure)]);
    expect(run).toMatchObject({ output: { ok: true }, costUsd: 0.01 });
    expect(await runWorkflow(pawl, 'flow')).toMatchObject({
      costUsd: 0,
      error: { code: 'MODEL_ERROR', message: expect.stringContaining('Upstream is down.') },
    });
    expect(world.prompts).toHaveLength(9);
  });
});

it("quotes the error that ended a turn half way, and knows other servers' words for a whole one", async () => {
  const choice = {
    finish_reason: 'error',
    message: { content: 'The order is' },
    error: { message: 'It hung up.' },
  };
  const run = await runLoop({ output: undefined }, [
    { body: { choices: [choice] } },
    { text: 'Here.', reason: 'eos' },
  ]);
  expect(run.error).toMatchObject({ code: 'MODEL_ERROR', message: expect.stringContaining('It hung up.') });
  expect((await runWorkflow(pawl, 'flow')).output).toBe('Here.');
});

it('asks a busy provider again, and replays that too', async () => {
  const script: Turn[] = [{ status: 529 }, { calls: [['shop_refund', { amount: 5 }]] }, DONE];
  const run = await runLoop({ constraints: { maxIterations: 2 } }, script);
  expect(await decideAndWait(pawl, run)).toMatchObject({ status: 'SUCCEEDED', costUsd: 0.02 });
  expect(world.prompts).toHaveLength(3);
});

it('comes back when Retry-After says, and not sooner', async () => {
  const busy = (after: string): Turn => ({ status: 429, headers: { 'retry-after': after } });
  expect((await runLoop({}, [...Array(6).fill(busy('0')), DONE, busy('3600'), DONE])).status).toBe(
    'SUCCEEDED',
  );
  expect((await runWorkflow(pawl, 'flow')).error).toMatchObject({ code: 'MODEL_ERROR' });
  expect(world.prompts).toHaveLength(8);
});

it("keeps every digit of a long id, and gives a compatible server's reasoning back", async () => {
  const extra = { reasoning_content: 'Look it up.', reasoning_details: [{ type: 'reasoning.encrypted' }] };
  await runLoop({}, [{ calls: [['shop_order', '{"id": 1234567890123456789}']], extra }, DONE]);
  expect(world.calls).toEqual(['GET /orders/1234567890123456789']);
  expect(world.prompts[1].messages[2]).toMatchObject(extra);
});

describe('a loop ends', () => {
  it('when a side effect may have been made, so that the model cannot make it again', async () => {
    const run = await runLoop({}, [
      { calls: [['shop_note', { hangUp: true }]] },
      { calls: [['shop_note', {}]] },
      DONE,
    ]);
    expect([run.error?.code, world.calls]).toEqual(['OUTCOME_UNKNOWN', ['POST /notes']]);
  });

  it('when a call of its is rejected', async () => {
    const run = await runLoop({}, [{ calls: [['shop_refund', { amount: 5 }]] }, DONE]);
    expect((await decideAndWait(pawl, run, 'REJECT')).error).toMatchObject({ code: 'APPROVAL_REJECTED' });
    expect([world.calls, world.prompts.length]).toEqual([[], 1]);
  });

  it.each([
    [undefined, 8],
    [2, 2],
    [0, 0],
  ])('at maxIterations: %s', async (maxIterations, turns) => {
    const run = await runLoop(
      { constraints: { maxIterations } },
      Array(10).fill({ calls: [['shop_note', {}]] }),
    );
    expect(run.error).toMatchObject({
      code: 'MAX_ITERATIONS',
      message: expect.stringContaining('Step "ask"'),
    });
    expect([world.prompts.length, world.calls.length]).toEqual([turns, Math.max(0, turns - 1)]);
  });

  it('with the turn that crosses its budget, even if that is its last', async () => {
    const specs = {
      tools: { open: { type: 'mock', safety: { trusted: true } } },
      policies: { tight: { execution: { maxTotalCostUsd: 0.03 } } },
    };
    const run = await runLoop({ model: 'mock/any', tools: ['open'], policy: 'tight' }, [], specs);
    expect(run).toMatchObject({ status: 'FAILED', costUsd: 0.04, error: { code: 'BUDGET_EXCEEDED' } });
  });

  it("with the provider's refusal", async () => {
    expect((await runLoop({})).error).toMatchObject({
      code: 'MODEL_ERROR',
      message: expect.stringContaining('400'),
    });
  });

  it('at its time limit', async () => {
    const run = await runLoop({ constraints: { timeoutSeconds: 1 } }, Array(4).fill({ status: 429 }));
    expect(run.error).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining('timeoutSeconds') });
  });

  it('before its first turn when its input does not fit', async () => {
    const run = await runLoop({ input: { schema: { required: ['order'] } } }, [DONE]);
    expect([run.error.code, world.prompts]).toEqual(['INPUT_INVALID', []]);
  });
});

describe('the answer', () => {
  it.each([
    [VERDICT, '```json\r\n{"ok": false}\r\n```\n', { ok: false }],
    [{ type: 'string' }, '42', '42'],
    [{ type: 'string' }, '"quoted"', 'quoted'],
    [{ type: 'integer' }, '42', 42],
    [undefined, '[1]', [1]],
    [undefined, '42', '42'],
    [undefined, 'In transit.', 'In transit.'],
  ])('to the schema %j, written as %j, is %j', async (schema, text, value) => {
    expect((await runLoop({ output: schema && { schema } }, [{ text }])).output).toEqual(value);
  });

  it('gets one more try when it does not fit, with the fault', async () => {
    expect(await runLoop({}, [{ text: '{"ok": "yes"}' }, DONE])).toMatchObject({ output: { ok: true } });
    expect(world.prompts[1].messages.at(-1).content).toMatch(/answer\.ok/);
  });

  it.each([
    [{}, '{"ok": "yes"}'],
    [{}, 'All is well.'],
    [{ output: undefined }, ''],
    [{ output: undefined }, '{"id": 12345678901234567890}'],
    [{ output: undefined, constraints: { requireStructuredOutput: true } }, 'All is well.'],
  ])('fails the run when it does not fit twice: %j %j', async (agent, text) => {
    expect((await runLoop(agent, Array(3).fill({ text }))).error.code).toBe('OUTPUT_INVALID');
    expect(world.prompts).toHaveLength(2);
  });
});
