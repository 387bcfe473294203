import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.js';
import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { LOOPBACK } from '../support/gateway.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { applyProject } from '../support/project.js';
import { ECHO, firingsOf, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';
import {
  decideAndWait,
  definer,
  dispatchWorkflow,
  NOTE,
  REFUND,
  runWorkflow,
  useOutsideWorld,
} from '../support/workflows.js';

const world = useOutsideWorld();
const pawl = usePawl(LOOPBACK);
const define = definer(pawl, world);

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
      const server = await startPawl({ flag, ...LOOPBACK });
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
