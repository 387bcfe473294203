import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../../src/platform/database/index.js';
import { AttemptsService } from '../../src/runs/index.js';
import { PrivatePostgres } from '../../src/server/private-postgres.js';
import { LifecycleService } from '../../src/versions/index.js';
import { spawnPawl } from '../support/cli.js';
import { AgentClient, Client } from '../support/client.js';
import { folderOf } from '../support/folders.js';
import {
  granted,
  journalOf,
  LOOPBACK,
  python,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { takeJobsAway } from '../support/jobs.js';
import { ADMIN_KEY, saying, startPawl, TEST_VARIABLES, type TestPawl } from '../support/pawl.js';
import { descendantsOf, isAlive } from '../support/processes.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

const SLEEPER = { 'agent.py': 'import time\nprint("begun")\ntime.sleep(300)' };
const QUICK_TAKEOVER = { PAWL_WORKER_TIMEOUT_SECONDS: '3' };
const SUCCESSOR = { worker: true, variables: QUICK_TAKEOVER };

const started: ReturnType<typeof spawnPawl>[] = [];
afterEach(() => Promise.all(started.splice(0).map((worker) => worker.stop('SIGKILL'))));

async function spawnWorker(pawl: TestPawl, variables = {}) {
  const env = {
    ...TEST_VARIABLES,
    DATABASE_URL: pawl.database,
    PAWL_DATA_DIR: pawl.dataDir,
    AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
    ...variables,
  };
  const worker = spawnPawl(['worker', '--port', '0'], { env });
  started.push(worker);
  const url = await until(() => {
    if (worker.child.exitCode !== null) throw new Error(worker.printed.stderr);
    return /http:[\d/.:]+/.exec(worker.printed.stdout)?.[0];
  });
  return { ...worker, url, pid: worker.child.pid! };
}

const begun = (pawl: Client, id: string, attempt = 1) =>
  until(async () => {
    const run = await pawl.run(id);
    return run.attempt >= attempt && run.logText.includes('begun');
  });

async function sleepingOnWorker(variables = {}, files = SLEEPER) {
  const pawl = await startPawl({ worker: false });
  const worker = await spawnWorker(pawl, variables);
  const agent = await pawl.deployed(files);
  const { run } = await agent.dispatch();
  await begun(pawl, run.id);
  return { pawl, worker, agent, id: run.id as string };
}

it('lists a worker with its load, and cancels its run from a server that has none', async () => {
  const { pawl, worker, id } = await sleepingOnWorker();
  expect(await pawl.query('{ workers { pid draining lanes { name slots busy } } }')).toEqual([
    {
      pid: worker.pid,
      draining: false,
      lanes: expect.arrayContaining([{ name: 'runs', slots: expect.any(Number), busy: 1 }]),
    },
  ]);
  await expect(new Client(worker.url, ADMIN_KEY).query('{ flags { name } }')).rejects.toThrow('NOT_FOUND');
  await pawl.must('runCancel', { id });
  expect(await pawl.waitForRun(id)).toMatchObject({ status: 'CANCELLED' });
  expect(await worker.stop()).toMatchObject({ code: 0 });
  expect(await pawl.query('{ workers { pid } }')).toEqual([]);
});

it("takes over a killed worker's run, and no sandbox outlives that worker", async () => {
  const { pawl, worker, id } = await sleepingOnWorker();
  const sandboxes = descendantsOf(worker.pid);
  expect(sandboxes.length).toBeGreaterThan(0);
  await worker.stop('SIGKILL');
  await until(() => !sandboxes.some(isAlive));
  await pawl.sibling(SUCCESSOR);
  await begun(pawl, id, 2);
  expect(await pawl.run(id)).toMatchObject({ status: 'RUNNING', attempt: 2 });
  const scratch = readdirSync(join(pawl.dataDir, 'scratch'));
  expect(scratch.filter((name) => name.includes(`+${worker.pid}+`))).toEqual([]);
});

it('lets a thawed worker neither end the run nor drop the job of its successor', async () => {
  const { pawl, worker, id } = await sleepingOnWorker({ PAWL_LOG_LEVEL: 'info' });
  const [{ jobId }] = await pawl.sql(`select job_id from pawl.turns where lane = 'runs'`);
  worker.child.kill('SIGSTOP');
  await pawl.sibling(SUCCESSOR);
  await begun(pawl, id, 2);
  // Its sandbox dies, so it wakes with a result to write.
  spawnSync('sh', ['-c', `kill -KILL ${descendantsOf(worker.pid).join(' ')}`]);
  worker.child.kill('SIGCONT');
  await until(() => worker.printed.stdout.includes(id));
  await worker.stop();

  expect(await pawl.run(id)).toMatchObject({ status: 'RUNNING', attempt: 2 });
  expect(await pawl.sql(`select from pawl.turns where lane = 'runs' and worker_id is not null`)).toHaveLength(
    1,
  );
  // Had it frozen before its claim, the claim would fail too.
  expect(await pawl.get(AttemptsService).claim(id, jobId)).toBeNull();
});

it.each(['', FAILS_TO_BUILD])('lets a worker that lost its build not end it (%j)', async (code) => {
  const builder = new ScriptedBuilder();
  // Its next heartbeat is far off, so like a thawed worker it has not heard of the takeover.
  const pawl = await startPawl({ builder, variables: { PAWL_WORKER_TIMEOUT_SECONDS: '3000' } });
  const agent = await pawl.createAgent();
  const { begun, release } = builder.hold(1);
  await agent.deploy({ 'agent.py': code }, { wait: false });
  await begun;
  await takeJobsAway(pawl, 'builds', 'infinity');
  const ending = vi.spyOn(pawl.get(LifecycleService), code ? 'fail' : 'complete');
  release();
  await until(() => ending.mock.results.length);
  await ending.mock.results[0]!.value;
  expect(await agent.statuses()).toEqual({ 1: 'BUILDING' });
});

it('leaves no connection behind when it cannot listen', async () => {
  const pawl = await startPawl({ worker: false });
  await expect(pawl.sibling({ worker: true, port: Number(new URL(pawl.url).port) })).rejects.toThrow(
    'EADDRINUSE',
  );
  const ofQueue = `select from pg_stat_activity where application_name = 'pawl-queue' and datname = current_database()`;
  await until(async () => (await pawl.sql(ofQueue)).length === 0);
  expect(await pawl.query('{ workers { pid } }')).toEqual([]);
});

it('finishes its run on SIGTERM, while it takes no other and is not ready', async () => {
  const { pawl, worker, agent, id } = await sleepingOnWorker({ PAWL_DRAIN_SECONDS: '300' });
  worker.child.kill('SIGTERM');
  await until(async () => (await fetch(`${worker.url}/readyz`)).status === 503);
  const { run: later } = await agent.dispatch();
  await until(async () => (await pawl.query('{ workers { draining } }'))[0]?.draining);
  await pawl.must('runCancel', { id });
  expect(await worker.ended).toMatchObject({ code: 0 });
  expect(await pawl.run(id)).toMatchObject({ status: 'CANCELLED', attempt: 1 });
  expect(await pawl.run(later.id)).toMatchObject({ status: 'QUEUED' });
});

it('hands a run back through more restarts than a failing one would get tries', async () => {
  const pawl = await startPawl();
  const { run } = await (await pawl.deployed(SLEEPER)).dispatch();
  for (let attempt = 1; attempt <= 6; attempt++) {
    await begun(pawl, run.id, attempt);
    if (attempt < 6) await pawl.restart();
  }
  expect(await pawl.run(run.id)).toMatchObject({ status: 'RUNNING', attempt: 6 });
  expect(await pawl.sql(`select failures from pawl.turns where lane = 'runs'`)).toEqual([{ failures: 0 }]);
});

it('catches up on a cancel and a result that were signalled while nobody listened', async () => {
  const pawl = await startPawl({ worker: false });
  await pawl.sibling({ worker: true });
  const { run } = await (await pawl.deployed(SLEEPER)).dispatch();
  await begun(pawl, run.id);
  const waiting = pawl.waitForRun(run.id);
  await pawl.sql('update pawl.agent_runs set cancel_requested = true');
  await pawl.sql(`select pg_terminate_backend(pid) from pg_stat_activity
                  where application_name = 'pawl-signals' and datname = current_database()`);
  expect(await waiting).toMatchObject({ status: 'CANCELLED' });
});

it('keeps a run going through a restart of PostgreSQL, and is not ready meanwhile', async () => {
  const [cluster, sockets] = [join(folderOf(), 'postgres'), folderOf()];
  const startPostgres = () =>
    PrivatePostgres.start(cluster, { fsync: 'off', unix_socket_directories: sockets });
  let postgres = await startPostgres();
  const pawl = await startPawl({
    database: `postgres://pawl@localhost/postgres?host=${sockets}`,
    logger: false,
  });
  try {
    const { run } = await (await pawl.deployed(SLEEPER)).dispatch();
    await pawl.deployed(saying('after'), 'other');
    await begun(pawl, run.id);
    await postgres.stop();
    expect(await (await fetch(`${pawl.url}/readyz`)).json()).toMatchObject({
      ready: false,
      checks: { database: false },
    });
    expect((await fetch(`${pawl.url}/healthz`)).status).toBe(200);
    postgres = await startPostgres();
    await until(async () => (await fetch(`${pawl.url}/readyz`)).ok);
    expect(await new AgentClient(pawl, 'other').run()).toMatchObject({ output: 'after' });
    expect(await pawl.run(run.id)).toMatchObject({ status: 'RUNNING', attempt: 1 });
  } finally {
    await pawl.stop();
    await postgres.stop();
  }
});

describe('a run that calls tools', () => {
  const shop = useRecordingServer();
  const TWO_NOTES = python('pawl.output([attempt("tool.shop.note", {"n": n}) for n in (1, 2)])');

  /** Its worker is another process, and is waiting for the answer to the first note. */
  async function betweenNotes() {
    const pawl = await startPawl({ worker: false, ...LOOPBACK });
    const worker = await spawnWorker(pawl, { ...LOOPBACK.variables, PAWL_LOG_LEVEL: 'info' });
    const agent = await granted(pawl, TWO_NOTES, { tools: { shop: shopAt(shop.url) } });
    const held = new Promise<() => void>(
      (resolve) => (shop.handle = (_, response) => resolve(() => sendJson(response, 'noted'))),
    );
    const { run } = await agent.dispatch();
    return { pawl, worker, id: run.id as string, answer: await held };
  }

  it('loses a tool that is revoked on another process', async () => {
    const { pawl, id, answer } = await betweenNotes();
    await pawl.must('toolRevoke', { target: 'shop', reason: 'an incident' });
    answer();
    expect(await pawl.waitForRun(id)).toMatchObject({ output: ['noted', 'REVOKED'] });
  });

  it('does not send a call that a worker journaled just before it was frozen and replaced', async () => {
    const pawl = await startPawl({ worker: false, ...LOOPBACK });
    const worker = await spawnWorker(pawl, {
      ...LOOPBACK.variables,
      ...QUICK_TAKEOVER,
      PAWL_LOG_LEVEL: 'info',
    });
    const agent = await granted(pawl, TWO_NOTES, { tools: { shop: shopAt(shop.url) } });
    // A worker's first request takes long to prepare.
    shop.handle = (_, response) => sendJson(response, 'noted');
    await agent.run();
    const id = await pawl.get(Database).transaction(async (tx) => {
      await tx.execute('lock pawl.run_journal in share mode');
      const { run } = await agent.dispatch();
      await until(() =>
        tx.execute(`select from pg_locks where relation = 'pawl.run_journal'::regclass and not granted
                    and database = (select oid from pg_database where datname = current_database())`),
      );
      worker.child.kill('SIGSTOP');
      return run.id as string;
    });
    await pawl.sibling(SUCCESSOR);
    expect(await pawl.waitForRun(id)).toMatchObject({ attempt: 2, error: { code: 'OUTCOME_UNKNOWN' } });
    await pawl.get(Database).transaction(async (tx) => {
      // The news of the takeover is held back, while it has time to answer several requests.
      await tx.execute('lock pawl.agent_runs, pawl.heartbeats');
      worker.child.kill('SIGCONT');
      for (let probe = 0; probe < 10; probe++) await fetch(`${worker.url}/healthz`);
    });
    await until(() => worker.printed.stdout.includes(id));
    expect(shop.seen).toHaveLength(2);
  });

  it('makes no further call from a worker that was frozen and replaced', async () => {
    const { pawl, worker, id, answer } = await betweenNotes();
    worker.child.kill('SIGSTOP');
    answer();
    await pawl.sibling(SUCCESSOR);
    const ended = await pawl.waitForRun(id);
    expect(ended).toMatchObject({ attempt: 2, error: { code: 'OUTCOME_UNKNOWN' } });
    worker.child.kill('SIGCONT');
    await until(() => worker.printed.stdout.includes(id));
    expect(shop.seen).toHaveLength(1);
    // The answer comes too late for the run, but it tells whoever has to check what became of the call.
    expect(await journalOf(pawl, id)).toMatchObject([{ type: 'CALL' }, { type: 'RESULT', attempt: 1 }]);
    expect(await pawl.run(id)).toEqual(ended);
  });
});
