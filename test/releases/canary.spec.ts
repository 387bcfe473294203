import { CanaryJudge } from '../../src/releases/canaries/judge.js';
import { VersionsService } from '../../src/versions/index.js';
import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { jobsDone } from '../support/jobs.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { endRun, leaveRunsQueued } from '../support/queued-runs.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

const CANARY = 'state reason evidence { runs failures pending settled baselineRuns baselineFailures pValue }';
const canaryOf = async (agent: AgentClient, number = 2) =>
  (await agent.read(`version(number: ${number}) { canary { ${CANARY} } }`)).version.canary;
const verdictOn = (agent: AgentClient) =>
  until(async () => {
    const canary = await canaryOf(agent);
    return canary.state === 'RUNNING' ? null : canary;
  });
const times = <T>(count: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length: count }, (_, index) => make(index)));

describe('with real runs', () => {
  const pawl = usePawl();
  const CRASHES = { 'agent.py': 'raise RuntimeError("a\\0b")\n' };

  it.each([
    ['one at a time', 1],
    ['in a burst of 200', 200],
  ])('withdraws an edit that always crashes after at most 5 of its runs, %s', async (_, burst) => {
    const agent = await pawl.deployed(saying('one'));
    expect(await agent.deploy(CRASHES, { canary: { percent: 10 } })).toMatchObject({
      activated: false,
      version: { status: 'CANARY' },
    });
    const runs = [];
    while ((await canaryOf(agent)).state === 'RUNNING')
      runs.push(...(await times(burst, () => agent.run({}, 'status output version { number }'))));

    const onCandidate = runs.filter(({ version }) => version.number === 2);
    expect(onCandidate.length).toBeLessThanOrEqual(5);
    expect(runs.filter(({ output }) => output === 'one')).toHaveLength(runs.length - onCandidate.length);
    expect(await canaryOf(agent)).toMatchObject({
      state: 'WITHDRAWN',
      reason: expect.stringMatching(/p = /),
    });
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'SUPERSEDED' });
  });

  it('promotes a good edit once minRuns have ended, and says so in the history', async () => {
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(saying('two'), { canary: { percent: 100, minRuns: 3 } });
    for (const _ of [1, 2]) await agent.run();
    expect(await canaryOf(agent)).toMatchObject({ state: 'RUNNING', evidence: { settled: 2 } });
    await agent.run();
    expect(await verdictOn(agent)).toMatchObject({ state: 'PROMOTED', evidence: { runs: 3, failures: 0 } });
    expect(await agent.read('code canary { state } history(first: 2) { nodes { action actor } }')).toEqual({
      code: saying('two')['agent.py'],
      canary: null,
      history: {
        nodes: [
          { action: 'canary.promoted', actor: 'pawl' },
          { action: 'canary.started', actor: 'admin' },
        ],
      },
    });
  });

  it('does not promote an edit that hangs half its runs, and withdraws it when they time out', async () => {
    const slow = await startPawl({ variables: { PAWL_RUN_TIMEOUT_SECONDS: '10' } });
    const agent = await slow.deployed(saying('one'));
    for (let run = 0; run < 20; run++) await agent.run();
    const code = 'import pawl, time\nif pawl.params["hangs"]: time.sleep(3600)\n';
    await agent.deploy({ 'agent.py': code }, { canary: { percent: 100, minRuns: 8 }, rehearse: false });
    await agent.run({ hangs: false });
    await until(async () => (await slow.sql('select from pawl.agents where canary_slots is null')).length);
    const runs = [];
    for (let run = 0; run < 16; run++)
      runs.push((await agent.dispatch({ params: { hangs: run % 2 === 0 } })).run);
    expect(await verdictOn(agent)).toMatchObject({ state: 'WITHDRAWN' });
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'SUPERSEDED' });
    for (const { id } of runs) await slow.waitForRun(id);
  });
});

describe('with runs that the test ends', () => {
  const builder = new ScriptedBuilder();
  const pawl = usePawl({ builder });
  beforeAll(() => leaveRunsQueued(pawl));

  async function withCanary(
    canary: object = { percent: 100 },
    files: Record<string, string> = saying('two'),
  ) {
    const agent = await pawl.deployed(saying('one'));
    succeeded(await agent.deploy(files, { canary }));
    return agent;
  }
  const start = async (agent: AgentClient, options = {}) =>
    succeeded(await agent.dispatch(options, 'id version { number }')).run;
  const numberOf = async (agent: AgentClient, options = {}) => (await start(agent, options)).version.number;
  const judged = () => jobsDone(pawl, 'judge-canary');
  const end = (run: { id: string }, code?: string) => endRun(pawl, run, code).then(judged);

  it('lets five runs bind the candidate until one has succeeded, from any server', async () => {
    const agent = await withCanary();
    const other = await pawl.sibling({ worker: false });
    const runs = await times(60, (index) => start(agent.via(index % 2 ? pawl : other)));
    const onTrial = runs.filter(({ version }) => version.number === 2);
    expect(onTrial).toHaveLength(5);
    await end(onTrial[0], 'AGENT_ERROR');
    expect(await numberOf(agent)).toBe(1);
    await end(onTrial[1]);
    expect(await times(10, () => numberOf(agent))).toEqual(Array(10).fill(2));
  });

  it('spends one place on repeats of an idempotency key', async () => {
    const agent = await withCanary();
    const repeats = await times(10, () => start(agent, { idempotencyKey: 'once' }));
    expect(new Set(repeats.map(({ id }) => id)).size).toBe(1);
    expect((await times(6, () => numberOf(agent))).filter((number) => number === 2)).toHaveLength(4);
  });

  it("counts neither the platform's faults, cancellations, rejections nor named runs, and frees their places", async () => {
    const agent = await withCanary();
    const [first, ...rest] = await times(5, () => start(agent));
    await pawl.must('runCancel', { id: first.id });
    for (const code of ['PLATFORM_ERROR', 'APPROVAL_REJECTED', 'OUTCOME_UNKNOWN', 'SNAPSHOT_UNREADABLE'])
      await end(rest.pop(), code);
    await end(await start(agent, { versionNumber: 2 }), 'AGENT_ERROR');
    expect(await canaryOf(agent)).toMatchObject({ state: 'RUNNING', evidence: { runs: 0 } });

    const faults = ['AGENT_ERROR', 'TIMEOUT', 'OUT_OF_MEMORY', 'OUTPUT_INVALID', 'BUDGET_EXCEEDED'];
    for (const code of faults) await end(await start(agent), code);
    expect(await canaryOf(agent)).toMatchObject({ state: 'WITHDRAWN', evidence: { runs: 5, failures: 5 } });
  });

  it('waits for the first minRuns that were dispatched, however many later ones succeed', async () => {
    const agent = await withCanary({ percent: 100, minRuns: 3 });
    const hanging = await start(agent);
    for (let run = 0; run < 6; run++) await end(await start(agent));
    expect(await canaryOf(agent)).toMatchObject({ state: 'RUNNING', evidence: { settled: 0, pending: 1 } });
    await end(hanging);
    expect(await canaryOf(agent)).toMatchObject({ state: 'PROMOTED', evidence: { settled: 7 } });
  });

  it("holds the active version's earlier runs against the candidate", async () => {
    const agent = await pawl.deployed(saying('one'));
    for (let run = 0; run < 15; run++) await end(await start(agent));
    await agent.deploy(saying('two'), { canary: { percent: 100 } });
    for (const _ of [1, 2]) await end(await start(agent), 'AGENT_ERROR');
    expect(await canaryOf(agent)).toMatchObject({
      state: 'WITHDRAWN',
      evidence: { failures: 2, baselineRuns: 15, baselineFailures: 0, pValue: expect.closeTo(1 / 136, 9) },
    });
  });

  it('gives a sticky key one version, and the keys their share', async () => {
    const agent = await withCanary({ percent: 30 });
    let first;
    do first = await start(agent);
    while (first.version.number === 1);
    await end(first);
    const draw = () => times(100, (user) => numberOf(agent, { stickyKey: `user ${user}` }));
    const numbers = await draw();
    expect(await draw()).toEqual(numbers);
    const share = numbers.filter((number) => number === 2).length;
    expect(share).toBeGreaterThan(5);
    expect(share).toBeLessThan(58);
  });

  it('sends a run whose params the candidate refuses to the active version', async () => {
    const code = 'PARAMS = [{"name": "city", "type": "string", "required": True}]';
    const agent = await withCanary({ percent: 100 }, { 'agent.py': code });
    expect(await times(8, () => numberOf(agent))).toEqual(Array(8).fill(1));
    expect(await numberOf(agent, { params: { city: 'Oslo' } })).toBe(2);
  });

  it.each([
    ['an activation', (agent: AgentClient) => agent.deploy(saying('three')), 3],
    ['a new canary', (agent: AgentClient) => agent.deploy(saying('three'), { canary: { percent: 100 } }), 3],
    ['a rollback', (agent: AgentClient) => agent.rollBack(1), 1],
  ])('is ended by %s, and its late runs promote nothing', async (_, act, serving) => {
    const agent = await withCanary({ percent: 100, minRuns: 1 });
    const late = await start(agent);
    const { id } = (await agent.read('version(number: 2) { id }')).version;
    const stale = await pawl.get(VersionsService).load(id);
    succeeded(await act(agent));
    await end(late);
    await pawl.get(CanaryJudge)['judge'](stale!);
    expect(await canaryOf(agent)).toEqual({ state: 'ENDED', reason: null, evidence: null });
    expect(await numberOf(agent)).toBe(serving);
    expect(codesOf(await pawl.mutate('agentPromote', { agent: agent.name, versionNumber: 2 }))).toEqual([
      'PROMOTION_REJECTED',
    ]);
  });

  it('outlives a failed deploy and a staged one', async () => {
    const agent = await withCanary();
    await agent.deploy({ 'agent.py': FAILS_TO_BUILD });
    await agent.deploy(saying('four'), { activate: false });
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'CANARY', 3: 'FAILED', 4: 'READY' });
  });

  it('does not start below the mark, and keeps an older build from activating', async () => {
    const agent = await pawl.deployed(saying('one'));
    const holds = [builder.hold(2), builder.hold(3)];
    const slow = [agent.deploy(saying('two'), { canary: { percent: 50 } })];
    await holds[0]!.begun;
    slow.push(agent.deploy(saying('three')));
    await holds[1]!.begun;
    await agent.deploy(saying('four'), { canary: { percent: 50 } });
    holds.forEach(({ release }) => release());
    await Promise.all(slow);
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'SUPERSEDED', 3: 'SUPERSEDED', 4: 'CANARY' });
  });

  it('activates a first version at once, since nothing else could serve', async () => {
    const agent = await pawl.createAgent();
    expect(await agent.deploy(saying('one'), { canary: { percent: 10 } })).toMatchObject({ activated: true });
  });

  it('refuses a single-file save that would drop what the candidate changes', async () => {
    const agent = await withCanary({ percent: 10 }, { ...saying('two'), 'data.txt': 'new' });
    expect(codesOf(await agent.save('print(3)'))).toEqual(['STALE_BASE']);
    expect(await (await withCanary()).save('print(3)')).toMatchObject({ activated: true });
  });

  it('gets no run while the flag is off, and is cleared by a legacy save', async () => {
    const agent = await withCanary();
    const legacy = agent.via(await pawl.sibling({ flag: false, worker: false }));
    expect((await start(legacy)).version).toBeNull();
    succeeded(await legacy.save('print(3)'));
    expect(await canaryOf(agent)).toMatchObject({ state: 'ENDED' });
    expect(await numberOf(agent)).toBe(3);
  });

  it.each([
    ['agentPromote', { versionNumber: 2 }, 'PROMOTED', 2],
    ['canaryWithdraw', {}, 'WITHDRAWN', 1],
  ])('takes an operator at their word: %s', async (mutation, input, state, serving) => {
    const agent = await withCanary();
    await end(await start(agent));
    await pawl.must(mutation, { agent: agent.name, reason: 'Seen enough', ...input });
    expect(await canaryOf(agent)).toMatchObject({ state, reason: 'Seen enough', evidence: { runs: 1 } });
    expect(await numberOf(agent)).toBe(serving);
    expect(codesOf(await pawl.mutate('canaryWithdraw', { agent: agent.name }))).toEqual(['NO_CANARY']);
  });

  it.each([
    [{ canary: { percent: 0 } }, 'percent'],
    [{ canary: { percent: 101 } }, 'percent'],
    [{ canary: { percent: 5, minRuns: 0 } }, 'minRuns'],
    [{ canary: { percent: 5 }, activate: false }, 'canary'],
  ])('refuses %j, and stores nothing', async (options, field) => {
    const agent = await pawl.createAgent();
    expect((await agent.deploy(saying('one'), options)).userErrors).toMatchObject([
      { code: 'INVALID_INPUT', field },
    ]);
    expect(await agent.statuses()).toEqual({});
  });
});
