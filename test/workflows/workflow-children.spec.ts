import { ChildRunsService } from '../../src/runs/index.js';
import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { LOOPBACK } from '../support/gateway.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { ECHO } from '../support/triggers.js';
import { until } from '../support/until.js';
import {
  decideAndWait,
  definer,
  dispatchWorkflow,
  FLOW,
  NOTE,
  REFUND,
  runWorkflow,
  useOutsideWorld,
} from '../support/workflows.js';

const world = useOutsideWorld();
const pawl = usePawl(LOOPBACK);
const define = definer(pawl, world);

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

let echo: AgentClient;
beforeAll(async () => void (echo = await pawl.deployed({ 'agent.py': ECHO }, 'echo')));

it('takes 1,000 steps at most', async () => {
  const steps = Array.from({ length: 1001 }, (_, n) => ({ ...NOTE, id: `s${n}` }));
  await expect(define(steps)).rejects.toThrow('1,000 steps at most');
});

describe('a child', () => {
  it('has its output read once, and again only for a step that refers to it', async () => {
    const read = vi.spyOn(pawl.get(ChildRunsService), 'outputsOf');
    await define([
      { id: 'a', code: echo, with: { n: 1 } },
      { id: 'b', code: echo, with: { n: 2 } },
      { id: 'c', code: echo, with: { n: 3 } },
      { id: 'd', code: echo, with: { first: '${steps.a.output.n}' } },
    ]);
    expect((await runWorkflow(pawl, 'flow')).output).toEqual({ first: 1 });
    expect(read.mock.calls.map(([, steps]) => [...new Set(steps)].join(''))).toEqual(['a', 'b', 'ca', 'd']);
    read.mockRestore();
  });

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
    // The child shows before its parent is parked, and until then a second job is a takeover.
    await until(
      async () => (await pawl.sql('select parked_at from pawl.agent_runs where id = $1', [id]))[0].parkedAt,
    );
    await pawl.sql(
      `insert into pawl.turns (job_id, lane)
       select id, 'runs' from pawl_queue.add_job('run', json_build_object('runId', $1::text))`,
      [id],
    );
    await until(async () => (await pawl.sql(`select from pawl.turns where lane = 'runs'`)).length === 1);
    expect(await pawl.run(id, 'status attempt children { step }')).toEqual({
      status: 'RUNNING',
      attempt: 1,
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

it("queues children behind their agent's earlier runs, in order, and refuses a workflow when that backlog is full", async () => {
  const server = await startPawl({ variables: { PAWL_MAX_BACKLOG: '3' } });
  const code = await server.deployed({
    'agent.py': 'import pawl, time\ntime.sleep(pawl.params.get("seconds", 0))',
  });
  await server.must('concurrencyLimitSet', { agent: code.name, maxRuns: 1 });
  await define([{ id: 'work', code }], {}, {}, server);
  const { run: blocker } = await code.dispatch({ params: { seconds: 300 } });
  const ids = [(await code.dispatch()).run.id];
  while (ids.length < 3) {
    const { id } = succeeded(await dispatchWorkflow(server, 'flow')).run;
    ids.push((await until(async () => (await server.run(id, FLOW)).children[0])).id);
  }
  expect(codesOf(await dispatchWorkflow(server, 'flow'))).toEqual(['QUEUE_FULL']);
  await server.must('runCancel', { id: blocker.id });
  for (const id of ids) await server.waitForRun(id);
  const started = await server.sql('select id from pawl.agent_runs where id = any($1) order by started_at', [
    ids,
  ]);
  expect(started.map(({ id }) => id)).toEqual(ids);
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

describe('text from a form or a flag', () => {
  const properties = {
    count: { type: 'integer', maximum: 9 },
    share: { anyOf: [{ type: 'number' }, { type: 'null' }] },
    urgent: { type: 'boolean' },
    level: { enum: [1, 2] },
    id: { type: 'integer' },
    zip: { type: 'string', minLength: 5 },
  };
  const input = { schema: { type: 'object', properties } };
  const given = { count: ' 5', share: '0.5', urgent: '1', level: '2', id: '', zip: '01234', other: '7' };
  const output = { count: 5, share: 0.5, urgent: true, level: 2, zip: '01234', other: '7' };
  beforeAll(() =>
    define([{ id: 'say', code: echo, spec: { input }, with: { count: 1 } }], {
      input,
      output: { value: '${input}' },
    }),
  );

  it("is converted for a workflow's input schema, and for an agent's", async () => {
    expect((await runWorkflow(pawl, 'flow', given)).output).toEqual(output);
    expect((await echo.run(given)).output).toEqual(output);
  });

  it('is refused for the rule that it breaks', async () => {
    const params = { count: '10', id: '9007199254740993', urgent: 'perhaps', zip: '123' };
    const { userErrors } = await dispatchWorkflow(pawl, 'flow', { params });
    expect(userErrors.map(({ message }: any) => message).sort()).toEqual([
      'params.count must be <= 9.',
      'params.id must be integer.',
      'params.urgent must be boolean.',
      'params.zip must NOT have fewer than 5 characters.',
    ]);
  });
});
