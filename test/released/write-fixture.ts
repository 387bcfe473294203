// Has a release write what it stores into test/released/format-<n>/. Run it once, in a checkout of that release:
//
//   FORMAT=2 npx vitest run --project fixture
//
// A fixture is never written again or edited. Each gets a spec of its own, which every later commit has to pass.
import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AgentClient, succeeded } from '../support/client.js';
import { folderOf } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, startPawl, type TestPawl } from '../support/pawl.js';
import { applyProject, setSecret } from '../support/project.js';
import { ECHO } from '../support/triggers.js';
import { until } from '../support/until.js';
import { PROJECT, SINGLE_FILE, SUSPENDING } from './agents.js';
import { FIXTURE_VARIABLES, World, WORLD_URL } from './world.js';

const index = usePackageIndex();
const world = new World();
beforeAll(() => world.open());
afterAll(() => world.close());

let pawl: TestPawl;
/** The runs' ids, by a name that each also has as its param `who`. */
const runs: Record<string, string> = {};

async function dispatch(who: string, target: object, status: string) {
  const input = { ...target, params: { who }, wait: status !== 'QUEUED', idempotencyKey: who };
  const { run } = await pawl.must('runDispatch', input, 'run { id status error { message } }');
  expect(run).toMatchObject({ status });
  runs[who] = run.id;
}

async function saveSingleFile(name: string, code: string) {
  succeeded(await (await pawl.createAgent('PYTHON', name)).save(code));
}

async function allowGreeting(version: string) {
  index.wheel('greeting', version);
  index.tarball('greeting', version);
  for (const runtime of ['PYTHON', 'NODE']) await pawl.must('packageAllow', { runtime, specs: ['greeting'] });
}

async function writeAccess() {
  await setSecret(pawl, 'SHOP_TOKEN', 'the-token-of-the-shop');
  await setSecret(pawl, 'MODEL_KEY', 'the-key-of-the-model');
  await pawl.must('environmentCreate', { name: 'staging' });
  await setSecret(pawl, 'STAGING_TOKEN', 'the-token-of-staging', { environment: 'staging' });
  const create = (environment: string, name: string, scopes: string[]) =>
    pawl.must('apiKeyCreate', { environment, name, scopes }, 'key apiKey { id }');
  const approver = await create('default', 'approver', ['READ', 'APPROVE']);
  const staging = await create('staging', 'staging', ['READ']);
  const revoked = await create('default', 'revoked', ['READ']);
  await pawl.must('apiKeyRevoke', { id: revoked.apiKey.id });
  return { approver: approver.key, staging: staging.key, revoked: revoked.key };
}

async function writeWithTheFlagOff() {
  await pawl.must('singleFilePackagesSet', { runtime: 'PYTHON', specs: ['greeting'] });
  await saveSingleFile('single', SINGLE_FILE);
  await saveSingleFile('single-step', 'import greeting, pawl\npawl.output(greeting.VERSION)\n');
  await applyProject(pawl, PROJECT);
  await dispatch('single-file', { agent: 'single' }, 'SUSPENDED');
  await dispatch('with-single-file', { workflow: 'with-single-file' }, 'SUSPENDED');
}

async function writeWithTheFlagOn() {
  succeeded(await pawl.setFlag(true));
  await dispatch('adopted', { agent: 'single' }, 'SUSPENDED');
  for (const [agent, files] of Object.entries(SUSPENDING)) {
    await pawl.deployed(files, agent);
    await dispatch(agent, { agent }, 'SUSPENDED');
  }
  for (const workflow of ['with-child', 'with-loop']) await dispatch(workflow, { workflow }, 'SUSPENDED');
  for (const who of ['finished', 'decided', 'rejected', 'elsewhere-py'])
    await dispatch(who, { agent: 'packaged-py' }, 'SUSPENDED');
  await dispatch('elsewhere-ts', { agent: 'packaged-ts' }, 'SUSPENDED');
  await approve('finished');
  expect(await pawl.waitForRun(runs.finished!)).toMatchObject({ status: 'SUCCEEDED' });
  await pawl.deployed(SUSPENDING['packaged-py'], 'hasty');
  await dispatch('expiring', { agent: 'hasty' }, 'SUSPENDED');

  // What the suspended runs are bound to is no longer what is current.
  await allowGreeting('2.0.0');
  const packaged = new AgentClient(pawl, 'packaged-py');
  succeeded(await packaged.deploy(saying('v2')));
  expect((await packaged.deploy({ 'agent.py': 'def broken(:' })).version.status).toBe('FAILED');
}

async function approve(who: string) {
  const { pendingApprovals } = await pawl.run(runs[who]!, 'pendingApprovals { id }');
  await pawl.must('approvalDecide', { id: pendingApprovals[0].id, decision: 'APPROVE' });
}

async function writeTriggers() {
  await pawl.deployed({ 'agent.py': ECHO }, 'echo');
  const hook = { name: 'orders', agent: 'echo', signature: 'GITHUB', mapping: { order: '${body.id}' } };
  const { path, secret } = await pawl.must('webhookSet', hook, 'path secret');
  const body = '{"id": 1}';
  const headers = {
    'content-type': 'application/json',
    'x-github-delivery': 'first',
    'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  const answer: any = await (await fetch(pawl.url + path, { method: 'POST', headers, body })).json();
  await pawl.waitForRun((runs.delivered = answer.runId));

  world.takesNotifications = false;
  const notifier = { name: 'on-call', url: `${WORLD_URL}/news`, events: ['RUN_FAILED'] };
  const { secret: notifierSecret } = await pawl.must('notifierSet', notifier, 'secret');
  await pawl.deployed({ 'agent.py': 'raise ValueError("no")' }, 'crashing');
  await dispatch('failed', { agent: 'crashing' }, 'FAILED');
  await until(async () => (await pawl.sql('select from pawl.notifications where attempts > 0')).length);
  return { webhook: { path, secret }, notifierSecret };
}

async function writeWithNoWorker() {
  await pawl.restart({ worker: false });
  await pawl.must('concurrencyLimitSet', { agent: 'echo', maxRuns: 1 });
  for (const who of ['queued', 'backlog-1', 'backlog-2', 'backlog-3'])
    await dispatch(who, { agent: 'echo' }, 'QUEUED');
  await approve('decided');
  const late = await pawl.createAgent('PYTHON', 'late');
  const files = { 'agent.py': 'import greeting, pawl\npawl.output(greeting.VERSION)\n' };
  succeeded(await late.deploy({ ...files, 'requirements.txt': 'greeting\n' }, { wait: false }));
  const schedule = { name: 'nightly', agent: 'echo', cron: '0 3 * * *', params: { who: 'schedule' } };
  await pawl.must('scheduleSet', schedule);
}

/** What the release itself says of its runs and versions, for the spec to compare. */
async function readBack() {
  const run = `id status output costUsd version { number } snapshot { digest }
    journal(first: 200) { nodes { position type call uses body } }`;
  const named = Object.entries(runs).map(async ([who, id]) => [who, await pawl.run(id, run)]);
  const agents = await pawl.query(
    `{ agents(first: 50) { nodes { name versions(first: 5) { nodes {
         id number status legacy imageRef packages { name version } } } } } }`,
  );
  return {
    snapshot: await pawl.query('{ currentSnapshot { digest graph } }'),
    versions: agents.nodes.flatMap(({ name, versions }: any) =>
      versions.nodes.map((version: object) => ({ agent: { name }, ...version })),
    ),
    runs: Object.fromEntries(await Promise.all(named)),
  };
}

/** Plain statements, with no comment and no command of psql's, so that any client can run them. */
function dump(database: string) {
  const options = ['--schema=pawl', '--schema=pawl_queue', '--inserts', '--no-owner', '--no-privileges'];
  return execFileSync('pg_dump', [...options, database], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .replace(/^\\(un)?restrict .*\n/gm, '')
    .replace(/^--\n(-- .*\n)+--\n+/gm, '');
}

it('writes a fixture', async () => {
  expect(process.env.FORMAT).toMatch(/^\d+$/);
  const blobs = folderOf();
  const variables = { ...FIXTURE_VARIABLES, ...index.variables(), PAWL_BLOB_STORE: blobs };
  pawl = await startPawl({ flag: 'stored', variables });
  const keys = await writeAccess();
  await allowGreeting('1.0.0');
  await writeWithTheFlagOff();
  await writeWithTheFlagOn();
  const triggers = await writeTriggers();
  await writeWithNoWorker();
  const facts = { writtenAt: new Date(), keys, ...triggers, ...(await readBack()) };
  await pawl.stop();

  const folder = join(import.meta.dirname, `format-${process.env.FORMAT}`);
  mkdirSync(folder);
  writeFileSync(join(folder, 'database.sql'), dump(pawl.database));
  writeFileSync(join(folder, 'facts.json'), `${JSON.stringify(facts, null, 1)}\n`);
  cpSync(blobs, join(folder, 'blobs'), { recursive: true });
}, 600_000);
