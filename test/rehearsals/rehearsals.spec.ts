import { cliOf } from '../support/cli.js';
import { codesOf, type AgentClient, type Client } from '../support/client.js';
import { uploadsOf, folderOf } from '../support/folders.js';
import {
  GATED_RUN,
  grant,
  granted,
  LOOPBACK,
  node,
  python,
  resume,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl({ variables: { ...LOOPBACK.variables, PAWL_KEEP_RUN_DAYS: '30' } });
const shop = useRecordingServer((_, response) => sendJson(response, { total: 40, customer: 'Private-Name' }));
const vendor = useModelServer();
const specs = () => ({ ...vendor.granting(), tools: { shop: shopAt(shop.url) } });

const SIDE = '{ output error { code message } calls { uses arguments } costUsd durationMs }';
const REPORT = `rehearsal { id verdict runCount spentUsd cases { verdict pinned mended
  details { runId reason log denials { uses code } recorded ${SIDE} rehearsed ${SIDE} } } }`;
const reportOf = async (agent: AgentClient) =>
  (await agent.read(`latestVersion { ${REPORT} }`)).latestVersion.rehearsal;
const rehearse = (client: Client, agent: AgentClient, versionNumber: number, more = {}) =>
  client.mutate('agentRehearse', { agent: agent.name, versionNumber, ...more }, REPORT);

const warningsOf = async (agent: AgentClient) =>
  (await agent.read('latestVersion { warnings { code } }')).latestVersion.warnings
    .map(({ code }: any) => code)
    .filter((code: string) => code.startsWith('REHEARSAL'));

/** Stages the files, and gives what came of the newest run. */
async function stage(agent: AgentClient, files: Record<string, string>) {
  const { userErrors } = await agent.deploy(files, { activate: false });
  const [{ details, ...found }] = (await reportOf(agent)).cases;
  return { ...found, ...details, refused: userErrors.map(({ code }: any) => code) };
}

describe('an edit of an agent that uses everything', () => {
  const CODE = `import datetime, uuid
PARAMS = [{"name": "id", "type": "string"}]
order = pawl.call("tool.shop.order", {"id": pawl.params["id"]})
other = pawl.call("tool.shop.order", {"id": "other"})
count = pawl.state.update("count", lambda n: n + 1, 0)
text = pawl.step("draft", lambda: ask(f"Reply at {datetime.datetime.now()}"))
pawl.call("tool.shop.note", {"text": text, "key": str(uuid.uuid4())})
pawl.call("tool.shop.refund", {"amount": order["total"]})
pawl.emit("refunded")
pawl.sleep(0.01)
pawl.output({"total": order["total"], "count": count})`;
  const edit = (from: string, to: string) => (expect(CODE).toContain(from), python(CODE.replace(from, to)));
  const CRASH = () => edit('"total": order["total"]', '"total": order[order["customer"]]');
  const TABLES = 'agent_runs run_journal run_logs run_events state_entries waits notifications'.split(' ');
  const rows = () =>
    Promise.all(TABLES.map((table) => pawl.sql(`select t::text from pawl.${table} t order by 1`)));
  let agent: AgentClient;
  let run: any;
  let before: unknown;

  beforeAll(async () => {
    agent = await granted(pawl, python(CODE), specs());
    run = await resume(pawl, await agent.run({ id: '7' }, GATED_RUN));
    run = await until(async () => ((await pawl.run(run.id)).status === 'SUCCEEDED' ? run : undefined));
    before = await rows();
  });
  afterEach(async () => {
    expect([shop.seen, vendor.seen]).toEqual([[], []]);
    expect(await rows()).toEqual(before);
  });

  it.each([
    [
      'moves the lines that read the clock and draw',
      'order = pawl',
      'import logging\nlogging.warning("hi")\n\norder = pawl',
    ],
    ['renames a step', '"draft"', '"write"'],
    [
      'adds an optional param',
      '"string"}]',
      '"string"}, {"name": "tone", "type": "string", "default": "kind"}]',
    ],
    [
      'reorders independent calls',
      'order = pawl.call("tool.shop.order", {"id": pawl.params["id"]})\nother = pawl.call("tool.shop.order", {"id": "other"})',
      'other = pawl.call("tool.shop.order", {"id": "other"})\norder = pawl.call("tool.shop.order", {"id": pawl.params["id"]})',
    ],
  ])('is SAME if it %s', async (_, from, to) => {
    expect(await stage(agent, edit(from, to))).toMatchObject({
      verdict: 'SAME',
      refused: [],
      recorded: { costUsd: 0.02 },
      rehearsed: { costUsd: 0.02 },
    });
  });

  it.each([
    [
      'gives another output',
      '"count": count',
      '"count": -count',
      { rehearsed: { output: expect.stringContaining('-1') } },
    ],
    [
      'leaves a side effect out',
      'pawl.emit("refunded")',
      '',
      { recorded: { calls: [{ uses: 'sdk.emit' }] } },
    ],
    [
      'writes other state',
      'n + 1',
      'n + 2',
      { rehearsed: { calls: [{ uses: 'sdk.state.swap' }], output: null } },
    ],
    [
      'refunds another amount',
      '"amount": order["total"]',
      '"amount": 99',
      {
        recorded: { calls: [{ arguments: '{"amount":40}' }] },
        rehearsed: { calls: [{ arguments: '{"amount":99}' }] },
      },
    ],
  ])('is DIFFERENT if it %s', async (_, from, to, shown) => {
    expect(await stage(agent, edit(from, to))).toMatchObject({ verdict: 'DIFFERENT', refused: [], ...shown });
  });

  it('is UNRECORDED at a new prompt, and PARAMS_REFUSED with a new required param', async () => {
    expect(await stage(agent, edit('Reply at', 'Answer at'))).toMatchObject({
      verdict: 'UNRECORDED',
      refused: [],
    });
    const demanding = edit('"string"}]', '"string"}, {"name": "tone", "type": "string", "required": True}]');
    expect(await stage(agent, demanding)).toMatchObject({ verdict: 'PARAMS_REFUSED', refused: [] });
  });

  it('reports a recorded call that the current snapshot denies', async () => {
    const { agent: models, ...rest } = specs();
    await grant(pawl, agent.name, {
      ...rest,
      agent: { ...models, tools: ['tool.shop.order', 'tool.shop.note'] },
    });
    const { denials } = await stage(agent, python(CODE));
    await grant(pawl, agent.name, specs());
    expect(denials).toEqual([{ uses: 'tool.shop.refund', code: 'NOT_GRANTED' }]);
  });

  it.each([{}, { canary: { percent: 50 } }])(
    'that crashes stays READY, deployed with %j',
    async (options) => {
      const { userErrors, version, agent: after } = await agent.deploy(CRASH(), options);
      expect(userErrors).toMatchObject([{ code: 'REHEARSAL_FAILED', stage: 'REHEARSAL' }]);
      expect(userErrors[0].message).toMatch(
        new RegExp(`${run.id}.*Traceback.*KeyError: 'Private-Name'`, 's'),
      );
      expect([version.status, after.activeVersion.number]).toEqual(['READY', 1]);
      const promoted = await pawl.mutate('agentPromote', {
        agent: agent.name,
        versionNumber: version.number,
      });
      expect(codesOf(promoted)).toEqual(['REHEARSAL_FAILED']);
    },
  );

  it('tells a key without READ the verdict, and nothing that was recorded', async () => {
    const deployer = await pawl.withScopes(['DEPLOY', 'RUN']);
    const selection = `version { number buildLog errors { message } warnings { message } ${REPORT} }`;
    const answer = await deployer.mutate(
      'agentDeploy',
      { agent: agent.name, files: uploadsOf(CRASH()) },
      selection,
    );
    const { number, rehearsal } = answer.version;
    const again = await rehearse(deployer, agent, number);
    for (const each of [rehearsal, again.rehearsal])
      expect(each.cases).toMatchObject([{ verdict: 'CRASHED', details: null }]);
    expect(JSON.stringify([answer, again])).not.toMatch(new RegExp(`Private|KeyError|${run.id}`));
    for (const more of [{ runIds: [run.id] }, { status: 'FAILED' }, { liveModels: { maxCostUsd: 1 } }])
      await expect(rehearse(deployer, agent, number, more)).rejects.toThrow('FORBIDDEN');
  });

  it('shows none of it to a key with DEPLOY alone that uses the command', async () => {
    const cli = cliOf(await pawl.withScopes(['DEPLOY']));
    const deployed = await cli.run(['deploy', folderOf(CRASH()), '-a', agent.name]);
    const version = `v${(await agent.read('latestVersion { number }')).latestVersion.number}`;
    const others = await Promise.all([
      cli.run(['promote', agent.name, version]),
      cli.run(['rehearse', agent.name, version, '--json']),
    ]);
    for (const { code, stdout, stderr } of [deployed, ...others]) {
      expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/REHEARSAL_FAILED|"CRASHED"/)]);
      expect(stdout + stderr).not.toMatch(new RegExp(`Private|KeyError|${run.id}`));
    }
    // The change log is what notifiers are told from.
    const kept = await pawl.sql(
      `select t::text from pawl.changes t where action like 'version.%' union all select t::text from pawl.agent_versions t`,
    );
    expect(JSON.stringify(kept)).not.toMatch(new RegExp(`Private|KeyError|${run.id}`));
  });

  it('is reported by the command, whose exit code says whether it crashed', async () => {
    const cli = cliOf(pawl);
    const deployed = await cli.run(['deploy', folderOf(CRASH()), '-a', agent.name]);
    expect(deployed).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/KeyError.*v1 is still serving.*REHEARSAL_FAILED/s),
    });
    const { latestVersion } = await agent.read('latestVersion { number }');
    const crashed = await cli.run([
      'rehearse',
      agent.name,
      `v${latestVersion.number}`,
      '--since',
      '1h',
      '--json',
    ]);
    expect([crashed.code, JSON.parse(crashed.stdout).verdict]).toEqual([1, 'CRASHED']);
    const { version } = await agent.deploy(edit('"count": count', '"count": 5'), {
      activate: false,
      rehearse: false,
    });
    const changed = await cli.run(['rehearse', agent.name, `v${version.number}`, '--run', run.id]);
    expect(changed).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/DIFFERENT.*- +"count": 1\n\+ +"count": 5/s),
    });
  });

  it('goes live all the same with rehearse: false, and is no conflict for the next save', async () => {
    const { version } = await agent.save(CRASH()['agent.py']);
    const input = { agent: agent.name, versionNumber: version.number, rehearse: false };
    expect(await pawl.must('agentPromote', input, 'version { status errors { code } }')).toMatchObject({
      version: { status: 'ACTIVE', errors: [] },
    });
    const { version: good } = await agent.deploy(python(CODE));
    expect(codesOf(await agent.deploy(CRASH()))).toEqual(['REHEARSAL_FAILED']);
    expect(await agent.deploy(CRASH(), { rehearse: false, expectedVersion: good.number })).toMatchObject({
      activated: true,
    });
  });
});

it("gives edited TypeScript the run's clock, random values and order, and skips its sleeps", async () => {
  const code = `const heard = [];
await Promise.all(["slow", "quick"].map((id) => pawl.call("tool.shop.order", { id }).then(() => heard.push(id))));
await new Promise((resolve) => setTimeout(resolve, 100));
await pawl.call("tool.shop.note", { heard, at: Date.now(), key: crypto.randomUUID() });
pawl.output(heard);`;
  shop.handle = ({ url }, response) => setTimeout(sendJson, url.endsWith('slow') ? 300 : 0, response, {});
  const agent = await granted(pawl, node(code), specs());
  expect((await agent.run()).output).toEqual(['quick', 'slow']);
  const edited = `console.log("starting", new Date());\n${code.replace('100', '600_000')}`;
  expect(await stage(agent, node(edited))).toMatchObject({ verdict: 'SAME' });
  expect(await stage(agent, node(`${edited}\nheard[2].length;`))).toMatchObject({
    refused: ['REHEARSAL_FAILED'],
  });
});

it.each([
  [
    python,
    'import uuid\ntime.sleep(0.1)\npawl.output([str(uuid.uuid4()), [time.time() for _ in range(200)]])',
  ],
  [
    node,
    'await new Promise((end) => setTimeout(end, 0.1 * 1000));\npawl.output([crypto.randomUUID(), Date.now()]);',
  ],
])('gives a version what the run read, drew and slept after its last call (%#)', async (filesOf, code) => {
  const agent = await granted(pawl, filesOf(code), specs());
  await agent.run();
  expect(await stage(agent, filesOf(code.replace('0.1', '600')))).toMatchObject({ verdict: 'SAME' });
});

it('sends only new prompts to a live model, within the cap', async () => {
  const code = 'ask("first")\npawl.call("tool.shop.note", {})';
  const agent = await granted(pawl, python(code), specs());
  await agent.run();
  const loop = 'ask("first")\nfor n in range(9): ask(f"more {n}", max_tokens=1000)';
  await agent.deploy(python(loop), { activate: false, rehearse: false });
  await agent.deploy(python('pawl.call("tool.shop.note", {"text": ask("other")})'), {
    activate: false,
    rehearse: false,
  });
  [shop.seen, vendor.seen] = [[], []];

  const capped = await rehearse(pawl, agent, 2, { liveModels: { maxCostUsd: 0.06 } });
  expect(capped.rehearsal).toMatchObject({ verdict: 'UNRECORDED', spentUsd: expect.closeTo(0.04) });
  const stopped = await rehearse(pawl, agent, 3, { liveModels: { maxCostUsd: 1 } });
  expect(stopped.rehearsal.cases[0].details.rehearsed.calls).toEqual([
    { uses: 'tool.shop.note', arguments: '{"text":"re: other"}' },
  ]);
  expect(vendor.seen.map(({ json }) => json.messages[0].content)).toEqual(['more 0', 'more 1', 'other']);
  expect(shop.seen).toEqual([]);
});

it('holds the cap on live models against an answer of any length, and a prompt of any size', async () => {
  const agent = await granted(pawl, python('pass'), specs());
  await agent.run();
  vendor.handle = ({ json }, response) => {
    const usage = { prompt_tokens: 10, completion_tokens: json.max_tokens ?? 100_000 };
    sendJson(response, { choices: [{ message: { content: 'On and on' } }], usage });
  };
  const live = async (code: string) => {
    const { version } = await agent.deploy(python(code), { activate: false, rehearse: false });
    return (await rehearse(pawl, agent, version.number, { liveModels: { maxCostUsd: 0.1 } })).rehearsal;
  };
  expect(await live('ask("Go on")')).toMatchObject({
    spentUsd: expect.closeTo(0.082, 3),
    cases: [{ verdict: 'UNRECORDED', details: { reason: expect.stringContaining('cut at 4096') } }],
  });
  for (const code of [
    'ask("1 " * 8000, max_tokens=1)',
    'ask("Go on", max_tokens=1, previous_response_id="r")',
  ])
    expect(await live(code)).toMatchObject({ verdict: 'UNRECORDED', spentUsd: 0 });
  expect(vendor.seen).toHaveLength(1);
});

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
    // No journal holds this clock, so the code fails in every rehearsal.
    const flaky = `seen = pawl.state.get("k")\nassert time.clock_gettime(time.CLOCK_REALTIME) < pawl.params["until"]`;
    const agent = await pawl.deployed(python(flaky));
    const deadline = Date.now() + 3000;
    expect((await agent.run({ until: deadline / 1000 })).status).toBe('SUCCEEDED');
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
  const hasty = usePawl({ variables: { PAWL_REHEARSAL_STAGE_SECONDS: '6' } });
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
    const agent = await granted(hasty, python('pass'), { agent: { constraints: { timeoutSeconds: 1 } } });
    await agent.run();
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
