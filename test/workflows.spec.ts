import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './support/cli.js';
import { codesOf, succeeded, type AgentClient } from './support/client.js';
import { saying, startPawl, usePawl, type TestPawl } from './support/pawl.js';
import { applyProject, projectOf, type ProjectSpecs } from './support/project.js';
import { ECHO, firingsOf, makeDue } from './support/triggers.js';
import { until } from './support/until.js';
import { decideAndWait, dispatchWorkflow, FLOW, runWorkflow, useOutsideWorld } from './support/workflows.js';

const world = useOutsideWorld();
const variables = { PAWL_EGRESS_ALLOW: '127.0.0.1' };
const pawl = usePawl({ variables });

const REFUND = { id: 'refund', uses: 'tool.shop.refund', with: { amount: 5 } };
const NOTE = { id: 'note', uses: 'tool.shop.note' };
const SLEEPER = { 'agent.py': 'import time\nprint("asleep", flush=True)\ntime.sleep(100)' };
const calling = (uses: string) => ({
  'agent.py': `import pawl\npawl.output(pawl.call("${uses}", {"amount": 1}))`,
});
/** Asks the mock model, which costs $0.02. */
const ASKING = {
  'agent.py': `import json, os, urllib.request as web
body = json.dumps({"model": "any", "messages": []}).encode()
web.urlopen(web.Request(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body, {"content-type": "application/json"}))`,
};

/** Applies a project whose workflow `flow` has these steps. A step may hold the agent that it runs as `code`. */
function define(steps: any[], workflow: object = {}, specs: ProjectSpecs = {}, server: TestPawl = pawl) {
  const coded = steps.filter(({ code }) => code).map(({ code, spec = {} }) => [code.name, spec]);
  const flow = {
    steps: steps.map(({ code, spec, ...step }) => (code ? { ...step, agent: code.name } : step)),
    output: { value: `\${steps.${steps.at(-1).id}.output}` },
    ...workflow,
  };
  const agents = { ...Object.fromEntries(coded), ...specs.agents };
  return applyProject(server, projectOf({ ...world.project(), ...specs, agents, workflows: { flow } }));
}

let echo: AgentClient;
beforeAll(async () => void (echo = await pawl.deployed({ 'agent.py': ECHO }, 'echo')));

describe('dispatch', () => {
  it('checks the input against the pinned schema, and the names that it is given', async () => {
    const schema = { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } };
    await define([NOTE], { input: { schema } });
    const refusal = async (name: string, input?: object) =>
      (await dispatchWorkflow(pawl, name, input)).userErrors;
    expect(await refusal('flow', { params: { id: 'x' } })).toMatchObject([{ code: 'INPUT_INVALID' }]);
    expect(await refusal('flw')).toMatchObject([
      { code: 'WORKFLOW_NOT_FOUND', message: expect.stringContaining('"flow"') },
    ]);
    expect(await refusal('flow', { agent: 'echo' })).toMatchObject([{ code: 'INVALID_INPUT' }]);
    expect(await refusal('flow', { versionNumber: 1 })).toMatchObject([{ field: 'versionNumber' }]);
    await expect(dispatchWorkflow(await pawl.withScopes(['READ']), 'flow')).rejects.toThrow('FORBIDDEN');
    expect(await pawl.query('{ workflows { name inputSchema steps { id uses } } }')).toEqual([
      { name: 'flow', inputSchema: schema, steps: [NOTE] },
    ]);
  });

  it('runs no step when a later one has no code to bind', async () => {
    await define([NOTE, { id: 'last', code: await pawl.createAgent() }]);
    expect(codesOf(await dispatchWorkflow(pawl, 'flow'))).toEqual(['NOT_DEPLOYED']);
  });

  it('starts one run for an idempotency key', async () => {
    await define([NOTE, { id: 'echo', code: echo }]);
    const send = () => dispatchWorkflow(pawl, 'flow', { idempotencyKey: 'once', wait: true });
    const ids = (await Promise.all([send(), send(), send()])).map((each) => succeeded(each).run.id);
    expect([new Set(ids).size, world.calls]).toEqual([1, ['POST /notes']]);
  });

  it('can come from a schedule or a webhook', async () => {
    await define([{ id: 'echo', code: echo, with: { n: '${input.n}' } }], {
      input: { schema: { required: ['n'] } },
    });
    const schedule = { name: 'tick', workflow: 'flow', cron: '@yearly' };
    expect(codesOf(await pawl.mutate('scheduleSet', schedule))).toEqual(['INPUT_INVALID']);
    await pawl.must('scheduleSet', { ...schedule, params: { n: 1 } });
    await makeDue(pawl, 'tick');
    const { run } = await until(async () => (await firingsOf(pawl, 'schedules', 'tick'))[0]);
    expect((await pawl.waitForRun(run.id)).output).toEqual({ n: 1 });

    const { path } = await pawl.must('webhookSet', { name: 'hook', workflow: 'flow' }, 'path');
    const { runId }: any = await (await fetch(pawl.url + path, { method: 'POST', body: '{"n": 2}' })).json();
    expect((await pawl.waitForRun(runId)).output).toEqual({ n: 2 });
  });
});

describe('steps', () => {
  it('run in order, and pass values on with their types', async () => {
    await define([
      { ...NOTE, with: { n: '${input.n}', text: 'n is ${input.n}', absent: '${input.nothing}' } },
      { id: 'echo', code: echo, with: { from: '${steps.note.output.got}' } },
    ]);
    const run = await runWorkflow(pawl, 'flow', { n: 3 });
    expect(run.output).toEqual({ from: { n: 3, text: 'n is 3' } });
    expect(run.children).toMatchObject([{ step: 'echo', status: 'SUCCEEDED', snapshot: run.snapshot }]);
    expect(await pawl.run(run.children[0].id, 'workflow parent { id }')).toEqual({
      workflow: 'flow',
      parent: { id: run.id },
    });
    expect(await pawl.query('{ runs(workflow: "flow", first: 1) { nodes { id } } }')).toEqual({
      nodes: [{ id: run.id }],
    });
    expect(await pawl.sql('select from pawl.run_bindings where run_id = $1', [run.id])).toEqual([]);
  });

  it.each([
    ['AGENT_ERROR', 'raise ValueError("no")', {}],
    ['PARAM_REQUIRED', 'PARAMS = [{"name": "needed", "type": "string", "required": True}]', {}],
    ['REFERENCE_UNRESOLVED', ECHO, { text: 'is ${input.nothing}' }],
    ['LIMIT_EXCEEDED', ECHO, { many: Array(1000).fill('${input.big}') }],
  ])('stop at the first that fails, with %s and its name', async (code, source, args) => {
    await define([{ id: 'first', code: await pawl.deployed({ 'agent.py': source }), with: args }, NOTE]);
    const { error } = await runWorkflow(pawl, 'flow', { big: 'x'.repeat(900_000) });
    expect([error, world.calls]).toEqual([{ code, message: expect.stringContaining('Step "first"') }, []]);
  });

  it('fail with a tool that answers an error', async () => {
    await define([{ id: 'find', uses: 'tool.shop.order', with: { id: 'missing' } }]);
    expect((await runWorkflow(pawl, 'flow')).error.code).toBe('TOOL_ERROR');
  });
});

describe('a suspended workflow', () => {
  it.each([true, false])(
    'runs step 3 on the code that it bound, and repeats nothing (versioned: %s)',
    async (flag) => {
      const server = await startPawl({ flag, variables });
      const agent = await server.createAgent();
      succeeded(await agent.save(saying('old')['agent.py']));
      world.script = [{ calls: [['shop_note', {}]] }, { text: 'Refund it.' }];
      const agents = { clerk: { model: 'openai/small', instructions: 'Decide.', tools: ['tool.shop.note'] } };
      await define(
        [{ id: 'ask', agent: 'clerk' }, REFUND, { id: 'last', code: agent }],
        {},
        { agents },
        server,
      );
      const run = await runWorkflow(server, 'flow');

      succeeded(await agent.save(saying('new')['agent.py']));
      await define([NOTE], {}, {}, server);
      await server.restart();
      const ended = await decideAndWait(server, run);
      expect(ended).toMatchObject({ status: 'SUCCEEDED', output: 'old', costUsd: 0.02 });
      expect(ended.children).toMatchObject([
        { version: flag ? { number: 1 } : null, snapshot: run.snapshot },
      ]);
      expect([world.prompts.length, world.calls]).toEqual([2, ['POST /notes', 'POST /refunds']]);
      expect((await agent.via(server).run()).output).toBe('new');
    },
  );

  it('starts no child twice', async () => {
    await define([{ id: 'first', code: echo }, REFUND, { id: 'second', code: echo }]);
    const ended = await decideAndWait(pawl, await runWorkflow(pawl, 'flow'));
    expect(ended.children.map(({ step }: any) => step)).toEqual(['first', 'second']);
    expect(ended.logText.match(/^first: /gm)).toHaveLength(1);
  });

  it('fails when its step is rejected', async () => {
    await define([REFUND, NOTE]);
    const { error } = await decideAndWait(pawl, await runWorkflow(pawl, 'flow'), 'REJECT');
    expect([error.code, world.calls]).toEqual(['APPROVAL_REJECTED', []]);
  });
});

describe('a child', () => {
  it("passes its workflow's policy too, and suspends the workflow while it waits", async () => {
    const step = {
      id: 'work',
      code: await pawl.deployed(calling('tool.shop.note')),
      spec: { tools: ['shop'] },
    };
    const policies = { careful: { approvals: { requiredFor: ['tool.shop.note'] } } };
    await define([step], { policy: 'careful' }, { policies });
    const run = await runWorkflow(pawl, 'flow');
    expect(run.children).toMatchObject([{ status: 'SUSPENDED' }]);
    expect(await decideAndWait(pawl, run)).toMatchObject({
      status: 'SUCCEEDED',
      output: { got: { amount: 1 } },
    });
    expect((await step.code.run()).status).toBe('SUCCEEDED');
  });

  it("gains no grant from its workflow's other steps", async () => {
    await define([NOTE, { id: 'work', code: await pawl.deployed(calling('tool.shop.note')) }]);
    expect((await runWorkflow(pawl, 'flow')).error.message).toContain('not granted');
    expect(world.calls).toEqual(['POST /notes']);
  });

  it("shares its workflow's budget", async () => {
    const spender = { code: await pawl.deployed(ASKING), spec: { model: 'mock/any' } };
    const agents = { loop: { model: 'mock/any', instructions: 'Answer.' } };
    const policies = { tight: { execution: { maxTotalCostUsd: 0.04 } } };
    const steps = [
      { id: 'one', ...spender },
      { id: 'two', agent: 'loop' },
      { id: 'three', ...spender },
    ];
    await define(steps, { policy: 'tight' }, { agents, policies });
    const run = await runWorkflow(pawl, 'flow');
    expect(run).toMatchObject({
      costUsd: 0.04,
      error: { code: 'BUDGET_EXCEEDED', message: expect.stringContaining('"three"') },
    });
  });

  it("must give structured output when its workflow's policy asks", async () => {
    const policies = { strict: { execution: { requireStructuredOutput: true } } };
    await define(
      [{ id: 'say', code: await pawl.deployed(saying('words')) }, NOTE],
      { policy: 'strict' },
      { policies },
    );
    expect([(await runWorkflow(pawl, 'flow')).error.code, world.calls]).toEqual(['OUTPUT_INVALID', []]);
  });

  it("shares its workflow's time", async () => {
    const policies = { brief: { execution: { maxWallClockSeconds: 60 } } };
    await define(
      [{ id: 'first', code: echo }, REFUND, { id: 'last', code: await pawl.deployed(SLEEPER) }],
      { policy: 'brief' },
      { policies },
    );
    const run = await runWorkflow(pawl, 'flow');
    await pawl.sql('update pawl.agent_runs set used_ms = 59000 where parent_id = $1', [run.id]);
    const { error } = await decideAndWait(pawl, run);
    expect(error).toMatchObject({ code: 'TIMEOUT', message: expect.stringContaining('policy "brief"') });
  });

  it("is not started again when its workflow's job is handed out twice", async () => {
    await define([{ id: 'work', code: await pawl.deployed(SLEEPER) }]);
    const { id } = succeeded(await dispatchWorkflow(pawl, 'flow')).run;
    await until(async () => (await pawl.run(id, FLOW)).children[0]);
    await pawl.sql(`select pawl_queue.add_job('run', json_build_object('runId', $1::text))`, [id]);
    await until(
      async () => (await pawl.sql(`select from pawl_queue.jobs where task_identifier = 'run'`)).length === 1,
    );
    expect(await pawl.run(id, 'status attempt children { step }')).toEqual({
      status: 'RUNNING',
      attempt: 2,
      children: [{ step: 'work' }],
    });
    await pawl.must('runCancel', { id });
  });

  it.each(['slot', 'turn'])(
    'is waited for without a %s, so more parents than there are do not deadlock',
    async (scarce) => {
      const server = await startPawl({ variables: { PAWL_RUN_SLOTS: scarce === 'slot' ? '1' : '4' } });
      if (scarce === 'turn') await server.must('concurrencyLimitSet', { maxRuns: 1 });
      const code = await server.deployed({ 'agent.py': ECHO });
      const steps = [
        { id: 'a', code, with: { n: '${input.n}' } },
        { id: 'b', code, with: { n: '${steps.a.output.n}' } },
      ];
      await define(steps, {}, {}, server);
      const runs = await Promise.all([0, 1, 2, 3, 4, 5].map((n) => runWorkflow(server, 'flow', { n })));
      expect(runs.map(({ output }) => output.n)).toEqual([0, 1, 2, 3, 4, 5]);
    },
  );
});

describe('cancel', () => {
  const waiting = async (status: string) => {
    const { id } = succeeded(await dispatchWorkflow(pawl, 'flow')).run;
    return until(async () => {
      const run = await pawl.run(id, FLOW);
      return run.children[0]?.status === status && run;
    });
  };
  const ended = (id: string) =>
    until(async () => (await pawl.run(id, 'finishedAt')).finishedAt).then(() => pawl.run(id, FLOW));

  describe.each(['RUNNING', 'SUSPENDED'])('with a %s child', (status) => {
    beforeEach(async () => {
      const code = await pawl.deployed(status === 'RUNNING' ? SLEEPER : calling('tool.shop.refund'));
      await define([{ id: 'work', code, spec: { tools: ['shop'] } }, NOTE]);
    });

    it('reaches the child', async () => {
      const { id } = await waiting(status);
      await pawl.must('runCancel', { id });
      expect(await ended(id)).toMatchObject({ status: 'CANCELLED', children: [{ status: 'CANCELLED' }] });
      await until(async () => (await pawl.run(id, FLOW)).pendingApprovals.length === 0);
      expect(world.calls).toEqual([]);
    });

    it('of the child alone fails the workflow', async () => {
      const { id, children } = await waiting(status);
      await pawl.must('runCancel', { id: children[0].id });
      expect([(await ended(id)).error.code, world.calls]).toEqual(['STEP_CANCELLED', []]);
    });
  });

  it('leaves nothing unfinished, whenever it comes', async () => {
    await define(['a', 'b', 'c'].map((id) => ({ id, code: echo })));
    await Promise.all(
      Array.from({ length: 12 }, async (_, index) => {
        const { id } = succeeded(await dispatchWorkflow(pawl, 'flow')).run;
        await until(async () => (await pawl.run(id, 'attempt')).attempt >= index % 4);
        await pawl.mutate('runCancel', { id });
        const { status, children } = await ended(id);
        expect(status).toMatch(/CANCELLED|SUCCEEDED/);
        for (const child of children) await ended(child.id);
      }),
    );
  });
});

it('runs the example, from a model loop through a code agent to an approved call', async () => {
  const read = (path: string) => readFileSync(join(ROOT, 'examples/triage-workflow', path), 'utf8');
  await pawl.deployed({ 'agent.py': read('router/agent.py') }, 'router');
  await applyProject(pawl, { 'project.yaml': read('project.yaml') });
  const run = await runWorkflow(pawl, 'triage', { ticket: 'Charged twice' });
  expect(run.pendingApprovals[0].arguments).toEqual({
    team: 'payments',
    text: 'Answer within 1 h: Charged twice',
  });
  expect((await decideAndWait(pawl, run)).output).toEqual({
    judgement: { area: 'billing', severity: 'high' },
    team: 'payments',
  });
});
