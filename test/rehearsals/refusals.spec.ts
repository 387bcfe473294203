// Which runs a deploy is rehearsed on, and when that keeps its version from going live.
import { codesOf } from '../support/client.js';
import { granted, LOOPBACK, python, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { rehearse, reportOf, stage, warningsOf } from './reports.js';

const pawl = usePawl({ variables: { ...LOOPBACK.variables, PAWL_KEEP_RUN_DAYS: '30' } });
const shop = useRecordingServer((_, response) => sendJson(response, { total: 40, customer: 'Private-Name' }));
const vendor = useModelServer();
const specs = () => ({ ...vendor.granting(), tools: { shop: shopAt(shop.url) } });

it('says that a failure is mended when the version goes on to a call that was never made', async () => {
  const code = (key: string) =>
    python(`pawl.call("tool.shop.note", {"text": pawl.call("tool.shop.order", {"id": "1"})["${key}"]})`);
  const agent = await granted(pawl, code('name'), specs());
  await pawl.must('runPin', { id: (await agent.run()).id });
  expect(await stage(agent, code('customer'))).toMatchObject({ verdict: 'DIFFERENT', mended: true });
  expect(await stage(agent, python('ask("Another way")'))).toMatchObject({ mended: false });
});

it('keeps a pinned failure, says when it is mended, and then refuses its return', async () => {
  const buggy = python('pawl.output(10 // pawl.params["n"])');
  const agent = await pawl.deployed(buggy);
  const failure = await agent.run({ n: 0 });
  await pawl.must('runPin', { id: failure.id });
  const spare = await agent.run({ n: 0 });
  await pawl.sql(`update pawl.agent_runs set finished_at = now() - interval '40 days' where id = any($1)`, [
    [failure.id, spare.id],
  ]);
  await pawl.query('mutation { garbageCollect(input: {}) { __typename } }');
  expect([await pawl.run(spare.id), await agent.read('pinnedRuns { id }')]).toEqual([
    null,
    { pinnedRuns: [{ id: failure.id }] },
  ]);

  expect((await agent.deploy(buggy)).version.buildLog).toContain('Rehearsed: 1 still failing');
  expect(
    (await agent.deploy(python('pawl.output(10 // (pawl.params["n"] or 1))'))).version.buildLog,
  ).toContain('1 mended');
  expect(codesOf(await agent.deploy(buggy))).toEqual(['REHEARSAL_FAILED']);
  await pawl.must('runPin', { id: failure.id, pinned: false });
  expect(await agent.deploy(buggy)).toMatchObject({ activated: true });
});

it('refuses a crash that saves state on its way out, but not one that rests on a key which was never read', async () => {
  const code = (work: string) =>
    python(`result = "failed"
try:
    result = ${work}
finally:
    pawl.state.set("result", result)
    pawl.state.update(f"seen/{result}", lambda n: n + 1, 0)`);
  const agent = await pawl.deployed(code('"done"'));
  await agent.run();
  expect(await stage(agent, code('{}["done"]'))).toMatchObject({
    refused: ['REHEARSAL_FAILED'],
    rehearsed: { error: { message: expect.stringContaining('KeyError') } },
  });
  expect(await stage(agent, code('"other"'))).toMatchObject({ verdict: 'DIFFERENT', refused: [] });
  expect(await stage(agent, code('pawl.state.get("new")["a"]'))).toMatchObject({ verdict: 'UNRECORDED' });
});

it('finds the one run that went another way, among many alike', async () => {
  const code = 'if pawl.params.get("rare"): pawl.state.get("k")';
  const agent = await pawl.deployed(python(code));
  await agent.run({ rare: true });
  await Promise.all([1, 2, 3, 4, 5].map((n) => agent.run({ n })));
  expect(codesOf(await agent.deploy(python(`${code}["oops"]`)))).toEqual(['REHEARSAL_FAILED']);
  expect(await reportOf(agent)).toMatchObject({ runCount: 5 });
});

describe('stops nothing', () => {
  it('for an agent with no runs', async () => {
    const agent = await pawl.deployed(python('pass'));
    expect(await agent.deploy(python('1 / 0'))).toMatchObject({ activated: true });
    expect((await rehearse(pawl, agent, 2)).rehearsal).toMatchObject({ verdict: null, runCount: 0 });
  });

  it('while most of the latest runs are failing', async () => {
    const agent = await pawl.deployed(python('pawl.params["old"]'));
    for (const params of [{ old: 1 }, { new: 1 }, { new: 2 }]) await agent.run(params);
    expect(await agent.deploy(python('pawl.params["new"]'))).toMatchObject({ activated: true });
    expect(await warningsOf(agent)).toEqual(['REHEARSAL_FAILED']);
  });

  it('for a flaky agent, whose serving version fails the same rehearsal', async () => {
    // The journal holds the second clock and not the first, so the code fails in every later rehearsal.
    const flaky = `seen = pawl.state.get("k")\nassert time.clock_gettime(time.CLOCK_REALTIME) < time.time() + 1`;
    const agent = await pawl.deployed(python(flaky));
    expect((await agent.run()).status).toBe('SUCCEEDED');
    const deadline = Date.now() + 1000;
    await until(() => Date.now() > deadline);
    expect(await agent.deploy(python(`${flaky}\nprint()`))).toMatchObject({ activated: true });
    expect(await warningsOf(agent)).toEqual(['REHEARSAL_INCONCLUSIVE']);
  });

  it('for an edit that needs a sleep which the serving version could do without', async () => {
    const code = (check: string) =>
      python(`import subprocess
pawl.state.get("a")
job = subprocess.Popen(["sleep", "0.3"])
time.sleep(1.5)
${check}
pawl.state.get("b")`);
    const agent = await pawl.deployed(code(''));
    await agent.run();
    expect(await stage(agent, code('assert job.poll() == 0'))).toMatchObject({ verdict: 'SAME' });
  });
});

describe('a candidate that does not end', () => {
  // A loop takes half of this, and both versions' sandboxes have to start in the rest.
  const hasty = usePawl({ variables: { PAWL_REHEARSAL_STAGE_SECONDS: '12' } });
  const serving = async () => {
    const agent = await hasty.deployed(python('pass'));
    return (await agent.run(), agent);
  };

  it.each(['while True: pass', 'while True: time.sleep(0.1)'])('is refused if it loops: %s', async (code) => {
    expect(await stage(await serving(), python(code))).toMatchObject({
      refused: ['REHEARSAL_FAILED'],
      rehearsed: { error: { code: 'TIMEOUT' } },
    });
  });

  it('goes live with a warning if it only sleeps for long, and can be cancelled meanwhile', async () => {
    const agent = await serving();
    const { version } = await agent.deploy(python('time.sleep(60)'), { wait: false });
    await until(
      async () => (await agent.read('latestVersion { stage }')).latestVersion.stage === 'REHEARSAL',
    );
    await hasty.must('buildCancel', { agent: agent.name, versionNumber: 2 });
    expect(await hasty.waitForBuild(version.id)).toMatchObject({
      status: 'FAILED',
      errors: [{ code: 'BUILD_CANCELLED' }],
    });
    expect(await agent.deploy(python('time.sleep(60)'))).toMatchObject({ activated: true });
    expect(await warningsOf(agent)).toEqual(['REHEARSAL_INCONCLUSIVE']);
  });

  it("is refused past the agent's own time limit", async () => {
    // The serving version has to keep to the limit each time it is played, and the stage has to outlast two takes.
    const agent = await granted(
      pawl,
      { 'agent.py': 'pass' },
      { agent: { constraints: { timeoutSeconds: 3 } } },
    );
    expect((await agent.run()).status).toBe('SUCCEEDED');
    expect(await stage(agent, python('time.sleep(60)'))).toMatchObject({
      verdict: 'CRASHED',
      rehearsed: { error: { code: 'TIMEOUT' } },
    });
  });
});

it('plays a run of 2,000 calls to its end, and goes on with a rehearsal after a restart', async () => {
  const code = 'for n in range(2000): pawl.emit(n)';
  const agent = await pawl.deployed(python(code));
  await agent.run();
  const { version } = await agent.deploy(python(`${code}\n1 / 0`), { activate: false, rehearse: false });
  await rehearse(pawl, agent, version.number, { wait: false });
  await pawl.restart();
  expect(await until(async () => (await reportOf(agent)).verdict ?? undefined)).toBe('CRASHED');
});

it('takes up two deploys again whose rehearsals a restart has cut short', async () => {
  const agent = await pawl.deployed(python('pass'));
  await agent.run();
  const ids: string[] = [];
  for (const code of ['time.sleep(1)', 'time.sleep(0.2)\n1 / 0'])
    ids.push((await agent.deploy(python(code), { wait: false })).version.id);
  await until(async () => (await agent.read('latestVersion { stage }')).latestVersion.stage === 'REHEARSAL');
  await pawl.restart();
  expect(await Promise.all(ids.map((id) => pawl.waitForBuild(id)))).toMatchObject([
    { status: 'ACTIVE' },
    { status: 'READY', errors: [{ code: 'REHEARSAL_FAILED' }] },
  ]);
});
