import { once } from 'node:events';
import { SourceMap } from 'node:module';
import { setTimeout as delay } from 'node:timers/promises';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { WebSocket } from 'ws';
import { folderOf } from '../support/folders.js';
import { grant, granted, LOOPBACK, node, python, useRecordingServer } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { aliasedShop, newName, runLocal, SHOP } from './support.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const HASTY = { agent: { constraints: { timeoutSeconds: 1 } } };

it('stops in pdb, for longer than its time limit', async () => {
  const name = newName();
  await grant(pawl, name, { ...aliasedShop(shop.url), ...HASTY });
  const files = {
    'pyproject.toml': '[project]\nname = "desk"\n[project.scripts]\ndesk = "desk.main:main"\n',
    'src/desk/__init__.py': '',
    'src/desk/main.py':
      'import pawl\ndef main():\n    total = 40\n    breakpoint()\n    pawl.output(total)\n',
  };
  const local = runLocal(pawl, name, files, [], { terminal: true });
  await local.shows(/main\.py\(\d\)main\(\)[^]*\(Pdb\)/);
  await delay(1500);
  local.child.stdin.write('p pawl.call("tool.shop.order", {"id": total})["url"]\n');
  await local.shows(/'\/orders\/40'/);
  local.child.stdin.write('!total += 2\nc\n');
  expect(await local.ended).toMatchObject({ code: 0 });
  expect(await pawl.run(await local.id())).toMatchObject({ status: 'SUCCEEDED', output: 42 });
});

it("waits for Node's inspector, which finds the author's own file and line", async () => {
  const name = newName();
  await grant(pawl, name, HASTY);
  const code =
    "import { output } from 'pawl/agent';\ntype T = number;\nlet total: T = 40;\ndebugger;\noutput(total);\n";
  const cwd = folderOf({ 'agent.ts': code });
  const local = runLocal(pawl, name, {}, ['--inspect-port', '0'], { cwd });
  const socket = new WebSocket((await local.shows(/ws:\/\/127\.0\.0\.1:\S+/))[0]);
  const heard: any[] = [];
  await once(
    socket.on('message', (text) => heard.push(JSON.parse(`${text}`))),
    'open',
  );
  let id = 0;
  const send = (method: string, params = {}) => socket.send(JSON.stringify({ id: ++id, method, params }));
  send('Debugger.enable');
  send('Runtime.runIfWaitingForDebugger');
  const paused = await until(() => heard.find(({ method }) => method === 'Debugger.paused'));
  const [{ callFrameId, location }] = paused.params.callFrames;
  const { url, sourceMapURL } = heard.find(({ params }) => params?.scriptId === location.scriptId).params;
  const map = JSON.parse(readFileSync(new URL(sourceMapURL, url), 'utf8'));
  const entry: any = new SourceMap(map).findEntry(location.lineNumber, location.columnNumber);
  expect([fileURLToPath(map.sourceRoot + entry.originalSource), entry.originalLine + 1]).toEqual([
    `${cwd}/agent.ts`,
    4,
  ]);
  await delay(1500);
  send('Debugger.evaluateOnCallFrame', { callFrameId, expression: 'total += 2' });
  send('Debugger.resume');
  expect(await local.output()).toBe(42);
});

describe('--replay', () => {
  // So many, that some have members whose hashes collide under any seed.
  const SETS = Array.from({ length: 40 }, (_, n) => `list({"d${n}", "a${n}", "c${n}", "b${n}"})`);
  const PYTHON = `import random, uuid
note = {"at": time.time(), "id": str(uuid.uuid4()), "luck": random.random(), "order": [${SETS}]}
pawl.state.update("n", lambda n: n + 1, 0)
pawl.output([fetch("${SHOP}/notes", note, headers={"content-type": "application/json"})["json"], pawl.state.get("n"), ask(str(note))])`;
  const NODE = `const note = { at: Date.now(), id: crypto.randomUUID(), luck: Math.random() };
await pawl.state.update('n', (n) => n + 1, 0);
const sent = await fetch('${SHOP}/notes', { method: 'POST', body: JSON.stringify(note), headers: { 'content-type': 'application/json' } });
pawl.output([(await sent.json()).json, await pawl.state.get('n'), await ask(JSON.stringify(note))]);`;
  const record = async (files: Record<string, string>) => {
    const agent = await granted(pawl, files, { ...aliasedShop(shop.url), agent: { model: 'mock/any' } });
    const run = await agent.run();
    expect([run.error, shop.seen.splice(0).length]).toEqual([null, 1]);
    return { agent, run };
  };
  const countRows = () =>
    pawl.sql(`select (select count(*) from pawl.agent_runs) as runs, (select count(*) from pawl.run_journal) as entries,
      (select array_agg(json) from pawl.state_entries) as state`);

  it.each([
    ['Python', python(PYTHON), python(`print("edited")\n\n${PYTHON}`)],
    ['TypeScript', node(NODE), node(`console.log('edited');\n\n${NODE}`)],
  ])("gives an edited copy in %s the run's answers, clock and random values", async (_, files, edited) => {
    const { agent, run } = await record(files);
    const before = await countRows();
    const local = runLocal(pawl, agent.name, edited, ['--replay', run.id]);
    expect(await local.output()).toEqual(run.output);
    expect(local.printed.stderr).toMatch(/edited\nIt has the same side effects and output/);
    expect([shop.seen, await countRows()]).toEqual([[], before]);
    const { nodes } = await pawl.query('{ changes(first: 1) { nodes { action subject } } }');
    expect(nodes).toEqual([{ action: 'run.replayed', subject: `run:${run.id}` }]);
  });

  it('stops at a request that the journal lacks, by whichever way it would have left', async () => {
    const { agent, run } = await record(python(PYTHON));
    const address = `${shop.url}/orders/1`;
    for (const code of [
      `fetch("${address}")`,
      `import subprocess\nsubprocess.run(["curl", "${address}"], env={"PATH": os.environ["PATH"]})`,
      `import subprocess\nsubprocess.run(["node", "-e", "fetch('${address}')"], env={"PATH": os.environ["PATH"]})`,
    ]) {
      const { code: exitCode, stderr } = await runLocal(pawl, agent.name, python(code), ['--replay', run.id])
        .ended;
      expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/REPLAY_STOPPED .*tool\.shop\.order/)]);
    }
    expect(shop.seen).toEqual([]);
  });

  it('takes a run that has ended, of its own environment', async () => {
    const files = python('pawl.wait("never")');
    const agent = await pawl.deployed(files);
    const { id } = await agent.run();
    await pawl.must('environmentCreate', { name: 'other' });
    const stranger = await pawl.withScopes(['READ', 'RUN', 'DEPLOY'], 'other');
    const refusals = await Promise.all(
      [pawl, stranger].map((client) => runLocal(client, agent.name, files, ['--replay', id]).ended),
    );
    expect(refusals.map(({ stderr }) => /^[A-Z_]{5,}/m.exec(stderr)?.[0])).toEqual([
      'RUN_NOT_REPLAYABLE',
      'RUN_NOT_FOUND',
    ]);
  });
});
