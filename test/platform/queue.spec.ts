import { Logger, run } from 'graphile-worker';
import { RetentionService } from '../../src/retention/index.js';
import { withMigrator } from '../../src/server/schema.js';
import { saying, startPawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const SLEEPER = { 'agent.py': 'import time\ntime.sleep(300)' };
const QUICK_BEATS = { variables: { PAWL_WORKER_TIMEOUT_SECONDS: '2' } };

it("takes up the first release's jobs: locked by a dead worker, in the queue, and in the backlog", async () => {
  const pawl = await startPawl(QUICK_BEATS);
  const agent = await pawl.deployed(saying('kept'));
  await pawl.must('concurrencyLimitSet', { agent: agent.name, maxRuns: 2 });
  await pawl.restart({ worker: false });
  const ids: string[] = [];
  while (ids.length < 4) ids.push((await agent.dispatch()).run.id);
  await pawl.stop();
  await withMigrator(pawl.database, async (migrator) => {
    while (!(await migrator.revert())!.startsWith('HeldTurns'));
  });
  let wake: (() => void) | undefined;
  const dead = await run({
    connectionString: pawl.database,
    schema: 'pawl_queue',
    noHandleSignals: true,
    logger: new Logger(() => () => undefined),
    parsedCronItems: [],
    taskList: { run: () => new Promise<void>((resolve) => (wake = resolve)) },
  });
  try {
    await until(() => wake !== undefined);
    await pawl.start({ worker: true });
    for (const id of ids) expect(await pawl.waitForRun(id)).toMatchObject({ output: 'kept', attempt: 1 });
  } finally {
    const stopping = dead.stop();
    wake?.();
    await stopping;
  }
});

it('frees a job that became its own in an answer that never arrived', async () => {
  const pawl = await startPawl(QUICK_BEATS);
  const agent = await pawl.deployed(saying('found'));
  await pawl.sql(`create function lose() returns trigger language plpgsql as $$ begin
    new.worker_id := (select worker_id from pawl.heartbeats);
    new.task := 'run';
    new.payload := (select json_build_object('runId', id) from pawl.agent_runs);
    return new;
  end $$`);
  await pawl.sql(
    `create trigger lose before insert on pawl.turns for each row when (new.lane = 'runs') execute function lose()`,
  );
  expect(await agent.run()).toMatchObject({ output: 'found', attempt: 1 });
});

it('runs everything once while its connections keep breaking', async () => {
  const pawl = await startPawl({ ...QUICK_BEATS, logger: false });
  const agent = await pawl.deployed(saying('once'));
  const ids: string[] = [];
  for (let round = 0; round < 5; round++) {
    const batch = await Promise.all([1, 2, 3, 4].map(async () => (await agent.dispatch()).run.id as string));
    await until(async () => (await pawl.run(batch[0]!)).attempt);
    await pawl.sql(`select pg_terminate_backend(pid) from pg_stat_activity
                    where application_name = 'pawl-queue' and datname = current_database()`);
    ids.push(...batch);
  }
  for (const id of ids) expect(await pawl.waitForRun(id)).toMatchObject({ output: 'once', attempt: 1 });
  await until(async () => (await pawl.sql(`select from pawl.turns where lane = 'runs'`)).length === 0);
});

it('keeps to its slots when it is delivered a job that names no lane', async () => {
  const pawl = await startPawl({ variables: { PAWL_RUN_SLOTS: '1' } });
  const [busy, quiet] = [await pawl.deployed(SLEEPER), await pawl.deployed(saying('later'))];
  const { run: first } = await busy.dispatch();
  await until(async () => (await pawl.run(first.id)).attempt);
  const { run: second } = await quiet.dispatch();
  const [{ jobId }] = await pawl.sql(
    `update pawl.turns set job_id = (pawl_queue.add_job('run', json_build_object('runId', $1::text))).id
     where lane = 'runs' and worker_id is null returning job_id`,
    [second.id],
  );
  await until(async () => (await pawl.sql('select from pawl.turns where job_id = $1', [jobId])).length === 0);
  expect(await pawl.run(second.id)).toMatchObject({ status: 'QUEUED' });
  await pawl.must('runCancel', { id: first.id });
  expect(await pawl.waitForRun(second.id)).toMatchObject({ output: 'later' });
});

it('has one worker at a time do a recurring chore, and does it again', async () => {
  const pawl = await startPawl({ variables: { ...QUICK_BEATS.variables, PAWL_GC_INTERVAL_SECONDS: '1' } });
  const other = await pawl.sibling();
  const begun: (() => void)[] = [];
  const hold = (_: unknown, __: unknown, signal?: AbortSignal) =>
    new Promise<never>((resolve) => {
      begun.push(resolve as () => void);
      signal!.addEventListener('abort', resolve as () => void);
    });
  for (const each of [pawl, other]) vi.spyOn(each.get(RetentionService), 'collect').mockImplementation(hold);
  await until(() => begun.length);
  const [{ now }] = await pawl.sql('select now()');
  const beaten = `select from pawl.heartbeats where seen_at > $1::timestamptz + interval '2 seconds'`;
  await until(async () => (await pawl.sql(beaten, [now])).length === 2);
  expect(begun).toHaveLength(1);
  begun[0]!();
  await until(() => begun.length === 2);
});
