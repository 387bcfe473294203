import { cliOf } from '../support/cli.js';
import { codesOf, type AgentClient } from '../support/client.js';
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
import { rehearse, REPORT, stage } from './reports.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer((_, response) => sendJson(response, { total: 40, customer: 'Private-Name' }));
const vendor = useModelServer();
const specs = () => ({ ...vendor.granting(), tools: { shop: shopAt(shop.url) } });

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
  shop.handle = ({ url }, response) =>
    until(() => shop.seen.length >= 2).then(() =>
      setTimeout(sendJson, url.endsWith('slow') ? 300 : 0, response, {}),
    );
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
