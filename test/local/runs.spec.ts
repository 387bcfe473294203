import { existsSync, readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Gate } from '../../src/api/gate.js';
import { LocalDispatch } from '../../src/runs/index.js';
import { cliOf } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import { decide, grant, journalOf, LOOPBACK, node, python, useRecordingServer } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { aliasedShop, newName, runLocal, SHOP } from './support.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const isAlive = (pid: string) => existsSync(`/proc/${pid}`);
const approvalOf = (id: string) =>
  until(async () => (await pawl.run(id, 'pendingApprovals { id }')).pendingApprovals[0]);

describe('on a server that has no worker', () => {
  const alone = usePawl({ ...LOOPBACK, worker: false });

  it("checks and journals a Python agent's requests, however it makes them, and gives it no key of the shell's", async () => {
    const name = newName();
    await grant(alone, name, aliasedShop(shop.url));
    const files = python(`import subprocess, sys
PARAMS = [{"name": "id", "type": "integer", "default": 7}, {"name": "note", "type": "file"}]
child = lambda *words: json.loads(subprocess.check_output(words, env={"PATH": os.environ["PATH"]}))["url"]
pawl.output([
    pawl.call("tool.shop.order", {"id": pawl.params["id"]})["url"],
    fetch("${SHOP}/orders/alias")["url"],
    fetch("${shop.url}/orders/base")["url"],
    fetch(pawl.tool_url("shop") + "/orders/url")["url"],
    child("curl", "-sS", "${SHOP}/orders/curl"),
    child("curl", "-sS", "${shop.url}/orders/plain"),
    child("node", "-e", "fetch('${SHOP}/orders/node').then((it) => it.text()).then(console.log)"),
    fetch("https://other.test/"),
    [value for value in os.environ.values() if "shell-secret" in value],
    open(pawl.params["note"]).read(),
    pawl.params["note"],
])`);
    const cwd = folderOf({ ...files, 'note.txt': 'hello' });
    const env = { OPENAI_API_KEY: 'shell-secret', GITHUB_TOKEN: 'shell-secret' };
    const local = runLocal(alone, name, {}, ['-f', 'note=note.txt'], { cwd, env });
    const output = await local.output();
    expect(existsSync(output.pop())).toBe(false);
    const paths = [7, 'alias', 'base', 'url', 'curl', 'plain', 'node'].map((last) => `/orders/${last}`);
    expect(output).toEqual([...paths, 'NOT_GRANTED', [], 'hello']);
    const journal = await journalOf(alone, await local.id());
    expect(journal.filter(({ type }) => type === 'CALL')).toHaveLength(paths.length);
    expect(journal.filter(({ type }) => type === 'DENIAL')).toHaveLength(1);
    expect(await alone.run(await local.id(), 'local version { number }')).toEqual({
      local: true,
      version: null,
    });
    expect((await cliOf(alone).run(['runs', 'list'])).stdout).toContain(`${name} (local)`);
    expect(readdirSync(cwd)).toEqual(['agent.py', 'note.txt']);
  });

  it('does the same for TypeScript, which it compiles as its tsconfig says', async () => {
    const name = newName();
    await grant(alone, name, aliasedShop(shop.url));
    const files = {
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./lib/*"] } } }',
      'lib/kinds.ts': 'export enum Kind { Alias = "alias" }',
      'lib/late.ts': 'export default import.meta.filename;',
      'thread.cjs': `const { parentPort, workerData } = require('node:worker_threads');
fetch('${SHOP}/orders/' + workerData).then((it) => it.json()).then(({ url }) => parentPort.postMessage(url));`,
      'node_modules/shout/index.js': 'exports.shout = (text) => text.toUpperCase();',
      ...node(`import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { get } from 'node:https';
import { json } from 'node:stream/consumers';
import { Worker } from 'node:worker_threads';
import { shout } from 'shout';
import { Kind } from '@/kinds';
const late = 'late';
const read = async (url: string) => (await (await fetch(url)).json()).url;
const inThread = async (script: string, options: object) => (await once(new Worker(script, options), 'message'))[0];
const inPython = 'import urllib.request as u; print(u.urlopen("${SHOP}/orders/python").read().decode())';
pawl.output([
  await read('${SHOP}/orders/' + Kind.Alias),
  await read('${shop.url}/orders/base'),
  await read(pawl.toolUrl('shop') + '/orders/url'),
  (await json(await new Promise((resolve) => get('${SHOP}/orders/https', resolve)))).url,
  JSON.parse(execFileSync('python3', ['-c', inPython], { env: { PATH: process.env.PATH } })).url,
  await inThread("require('./thread.cjs')", { eval: true, workerData: 'eval' }),
  await inThread('./thread.cjs', { env: {}, workerData: 'bare' }),
  shout((await import('./lib/' + late + '.js')).default.replace(process.cwd(), '')),
]);`),
    };
    const local = runLocal(alone, name, files);
    const paths = ['alias', 'base', 'url', 'https', 'python', 'eval', 'bare'].map(
      (last) => `/orders/${last}`,
    );
    expect(await local.output()).toEqual([...paths, '/LIB/LATE.TS']);
    expect((await journalOf(alone, await local.id())).filter(({ type }) => type === 'CALL')).toHaveLength(
      paths.length,
    );
  });

  it('is cancelled when that server stops', async () => {
    const local = runLocal(alone, newName(), python('print("pid", os.getpid())\npawl.wait("never")'));
    const [id, [, pid]] = [await local.id(), await local.shows(/pid (\d+)/)];
    await alone.restart();
    expect(await local.ended).toMatchObject({ code: 3 });
    expect([(await alone.run(id)).status, isAlive(pid!)]).toEqual(['CANCELLED', false]);
  });
});

it('counts nowhere, joins no session, and shares a copy of the state with its children', async () => {
  const count = 'import pawl\npawl.output(pawl.state.update("n", lambda n: n + 1, 0))';
  const agent = await pawl.deployed({ 'agent.py': count });
  await applyProject(pawl, projectOf({ agents: { [agent.name]: { agents: [agent.name] } } }));
  const real = [await agent.run()];
  const hook = { name: 'all', url: `${shop.url}/notices`, events: ['RUN_FAILED', 'QUESTION_ASKED'] };
  await pawl.must('notifierSet', hook);
  const local = runLocal(
    pawl,
    agent.name,
    python(`pawl.state.update("n", lambda n: n + 10)
pawl.session.set("mine", 1)
print("child", pawl.start(pawl.run.agent).result(), pawl.state.get("n"))
pawl.ask("Go on?")`),
    ['--session', 'chat'],
  );
  await local.shows(/child 12 12/);
  const question = await approvalOf(await local.id());
  real.push((await agent.dispatch({ session: 'chat', wait: true })).run);
  expect(real.map(({ output }) => output)).toEqual([1, 2]);
  expect(await cliOf(pawl).json('state', 'sessions', agent.name)).toEqual([]);
  await decide(pawl, question.id, 'REJECT');
  expect(await local.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('APPROVAL_REJECTED') });

  await until(async () => (await pawl.sql('select from pawl.state_entries')).length === 1);
  const [child] = (await pawl.run(await local.id(), 'children { id local }')).children;
  expect(child.local).toBe(true);
  expect((await agent.read('activeVersion { stats { succeeded failed } }')).activeVersion.stats).toEqual({
    succeeded: 2,
    failed: 0,
  });
  expect((await pawl.mutate('runPin', { id: child.id })).userErrors).toMatchObject([
    { code: 'RUN_NOT_REHEARSABLE' },
  ]);
  expect((await pawl.mutate('runRepeat', { id: await local.id() })).userErrors).toMatchObject([
    { code: 'RUN_IS_LOCAL' },
  ]);
  await agent.deploy({ 'agent.py': `${count}\n` });
  const played = await pawl.sql('select run_id from pawl.rehearsal_cases order by 1');
  expect(played.map(({ runId }) => runId)).toEqual(real.map(({ id }) => id));
  expect(await pawl.sql('select from pawl.notifications')).toEqual([]);
});

it('keeps its process through its waits, and resumes if a client times out on an approval', async () => {
  const name = newName();
  await grant(pawl, name, aliasedShop(shop.url));
  const local = runLocal(
    pawl,
    name,
    python(`pid = pawl.step("pid", os.getpid)
pawl.call("tool.shop.refund", {"amount": 1})
pawl.sleep(1.5)
kept = pawl.step("kept", lambda: pid == os.getpid())
request = urllib.request.Request("${SHOP}/refunds", b'{"amount": 2}', {"content-type": "application/json"})
urllib.request.urlopen(request, timeout=2 if pid == os.getpid() else None)
pawl.output([kept, pid == os.getpid()])`),
  );
  await local.shows(/refund waits for a decision/);
  await decide(pawl, (await approvalOf(await local.id())).id);
  await local.shows(/timed out on an approval/);
  await decide(pawl, (await approvalOf(await local.id())).id);
  expect(await local.output()).toEqual([true, false]);
  expect(shop.seen.map(({ json }) => json.amount)).toEqual([1, 2]);
});

describe('ends, with its process and its approval,', () => {
  const keyOf = () =>
    pawl.must(
      'apiKeyCreate',
      { environment: 'default', name: newName(), scopes: ['RUN', 'DEPLOY'] },
      'key apiKey { id }',
    );

  it.each(['Ctrl-C', 'a killed command', 'a cancel', 'a revoked key'])('at %s', async (cause) => {
    const [name, { key, apiKey }] = [newName(), await keyOf()];
    await grant(pawl, name, aliasedShop(shop.url));
    const files = python('print("pid", os.getpid())\npawl.call("tool.shop.refund", {"amount": 1})');
    const local = runLocal(pawl, name, files, [], { env: { PAWL_KEY: key }, terminal: cause === 'Ctrl-C' });
    const [id, [, pid]] = [await local.id(), await local.shows(/pid (\d+)/)];
    await approvalOf(id);
    if (cause === 'Ctrl-C') local.child.stdin.write('\x03');
    if (cause === 'a killed command') local.child.kill('SIGKILL');
    if (cause === 'a cancel') await pawl.must('runCancel', { id });
    if (cause === 'a revoked key') await pawl.must('apiKeyRevoke', { id: apiKey.id });
    expect(await pawl.waitForRun(id, 'status pendingApprovals { id }')).toEqual({
      status: 'CANCELLED',
      pendingApprovals: [],
    });
    await until(() => !isAlive(pid!));
    const codes = { 'Ctrl-C': 130, 'a killed command': null, 'a cancel': 1, 'a revoked key': 3 };
    expect((await local.ended).code).toBe(codes[cause as 'Ctrl-C']);
  });
});

it('is ended when its server has stopped holding it', async () => {
  const local = runLocal(pawl, newName(), python('print("up")\npawl.wait("never")'));
  await local.shows(/^up/m);
  const id = await local.id();
  await pawl.get(LocalDispatch).endLapsed();
  expect((await pawl.run(id)).status).toBe('RUNNING');
  await pawl.sql(`update pawl.agent_runs set held_until = now() - interval '1 s' where id = $1`, [id]);
  await pawl.get(LocalDispatch).endLapsed();
  expect((await pawl.run(id)).error.code).toBe('PLATFORM_ERROR');
  await local.stop();
});

it.each([
  ['/local/run', ['RUN', 'READ'], 403],
  ['/local/run', ['DEPLOY', 'READ'], 403],
  ['/local/run', ['DEPLOY', 'RUN'], 400],
  ['/local/replay', ['DEPLOY', 'RUN'], 403],
  ['/local/replay', ['DEPLOY', 'READ'], 403],
])('answers a plain request for %s with the scopes %s by %i', async (path, scopes, status) => {
  const { key } = await pawl.withScopes(scopes);
  expect((await fetch(pawl.url + path, { headers: { authorization: `Bearer ${key}` } })).status).toBe(status);
});

it('starts on a server that is slow to check its key', async () => {
  const gate = pawl.get(Gate);
  const admit = gate.admit.bind(gate);
  const slow = vi.spyOn(gate, 'admit').mockImplementation((given) => delay(1200).then(() => admit(given)));
  onTestFinished(() => slow.mockRestore());
  const local = runLocal(pawl, newName(), python('pawl.output(1)'), ['--entrypoint', 'agent.py']);
  expect(await local.output()).toBe(1);
});

it('says why it is refused', async () => {
  const files = python('PARAMS = [{"name": "id", "type": "integer", "required": True}]');
  const refusals = await Promise.all([
    runLocal(await pawl.withScopes(['RUN']), 'any', files).ended,
    runLocal(pawl, newName(), files).ended,
    runLocal(pawl, newName(), files, ['--python', 'no-such-python']).ended,
    runLocal(pawl, newName(), { 'agent.ts': "import 'missing';" }).ended,
  ]);
  expect(refusals.map(({ stderr }) => stderr.split(' ')[0])).toEqual([
    'FORBIDDEN',
    'PARAM_REQUIRED',
    'NO_PYTHON',
    'IMPORT_NOT_FOUND',
  ]);
});
