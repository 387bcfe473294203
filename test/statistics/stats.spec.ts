import fc from 'fast-check';
import FinerRollups from '../../migrations/110-finer-rollups.js';
import { RollupsService } from '../../src/stats/index.js';
import { AttemptsService } from '../../src/runs/index.js';
import type { AgentClient } from '../support/client.js';
import { queryOn } from '../support/database.js';
import { GATED_RUN, granted, python, resume } from '../support/gateway.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { endRun, leaveRunsQueued } from '../support/queued-runs.js';
import { ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

const pawl = usePawl({ builder: new ScriptedBuilder() });
beforeAll(() => leaveRunsQueued(pawl));

const ENDED = 'succeeded failed cancelled failureRate medianMs p95Ms costUsd';
const STATS = `queued running suspended ${ENDED}`;
const fold = () => pawl.get(RollupsService).fold();
const versionOf = async (agent: AgentClient, number = 1) =>
  (await agent.read(`version(number: ${number}) { drained stats { ${STATS} } }`)).version;

interface Ended {
  status: string;
  ms: number;
  hoursAgo?: number;
}

function insertEnded({ name }: AgentClient, runs: Ended[]) {
  return pawl.sql(
    `insert into pawl.agent_runs (id, environment, agent_id, version_id, params, created_by, status, started_at, finished_at)
     select gen_random_uuid(), environment, id, active_version_id, '{}', 'test', status, ended - ms * interval '1 ms', ended
     from pawl.agents, json_to_recordset($2) as run (status text, ms int, "hoursAgo" int),
          lateral (select now() - coalesce("hoursAgo", 0) * interval '1 hour' as ended) as moment
     where name = $1`,
    [name, JSON.stringify(runs)],
  );
}

it('counts unfinished runs exactly, and calls a version drained when the last has ended', async () => {
  const agent = await pawl.deployed(saying('one'));
  const [queued, running, suspended] = await Promise.all(
    [1, 2, 3].map(async () => (await agent.dispatch()).run),
  );
  await pawl.get(AttemptsService).claim(running.id);
  await pawl.sql(`update pawl.agent_runs set status = 'SUSPENDED' where id = $1`, [suspended.id]);
  await agent.deploy(saying('two'));
  expect(await versionOf(agent)).toMatchObject({
    drained: false,
    stats: { queued: 1, running: 1, suspended: 1, failureRate: null, medianMs: null },
  });
  await endRun(pawl, queued);
  await endRun(pawl, running, 'AGENT_ERROR');
  expect((await versionOf(agent)).drained).toBe(false);
  await pawl.must('runCancel', { id: suspended.id });
  expect(await versionOf(agent)).toMatchObject({
    drained: true,
    stats: { queued: 0, running: 0, suspended: 0, succeeded: 1, failed: 1, cancelled: 1, failureRate: 0.5 },
  });
  expect(await versionOf(agent, 2)).toMatchObject({ drained: false, stats: { succeeded: 0 } });
});

it('agrees with the runs themselves, before, during and after their folding', async () => {
  const run = fc.record({
    status: fc.constantFrom('SUCCEEDED', 'SUCCEEDED', 'FAILED', 'CANCELLED'),
    ms: fc.integer({ min: 10, max: 300_000 }),
    hoursAgo: fc.nat(10_000),
  });
  const agent = await pawl.deployed(saying('one'));
  const all: Ended[] = [];
  for (const batch of fc.sample(fc.array(run, { minLength: 30, maxLength: 200 }), { seed: 6, numRuns: 8 })) {
    all.push(...batch);
    await insertEnded(agent, batch);
    const count = (status: string) => all.filter((each) => each.status === status).length;
    const durations = all
      .flatMap(({ status, ms }) => (status === 'CANCELLED' ? [] : [ms]))
      .sort((a, b) => a - b);
    const errorOf = (ms: number, share: number) =>
      Math.abs(ms / durations[Math.ceil(share * durations.length) - 1]! - 1);
    const [before, during] = [
      await versionOf(agent),
      (await Promise.all([versionOf(agent), fold(), fold()]))[0],
    ];
    for (const { stats } of [before, during, await versionOf(agent)]) {
      expect(stats).toMatchObject({
        succeeded: count('SUCCEEDED'),
        failed: count('FAILED'),
        cancelled: count('CANCELLED'),
      });
      expect(Math.max(errorOf(stats.medianMs, 0.5), errorOf(stats.p95Ms, 0.95))).toBeLessThanOrEqual(0.02);
    }
  }
});

it("sums what a version's runs cost, and leaves the wait for an approval out of their duration", async () => {
  const real = await startPawl();
  const agent = await granted(
    real,
    python('print(ask("Hello", model="model"))\npawl.call("tool.gated.anything")'),
    {
      agent: { model: 'mock/model' },
      tools: { gated: { type: 'mock' } },
    },
  );
  const runs = [await agent.run({}, GATED_RUN), await agent.run({}, GATED_RUN)];
  expect((await versionOf(agent)).stats).toMatchObject({ suspended: 2, costUsd: 0 });
  await real.sql(`update pawl.agent_runs set started_at = started_at - interval '25 hours'`);
  await real.sql(`update pawl.agent_runs set parked_at = parked_at - interval '24 hours'`);
  const ended = await Promise.all(runs.map((run) => resume(real, run)));
  expect(ended).toMatchObject([
    { costUsd: 0.02 },
    { costUsd: 0.02, logText: expect.stringContaining('mock') },
  ]);
  const { stats } = await versionOf(agent);
  expect(stats).toMatchObject({ succeeded: 2, costUsd: 0.04 });
  expect(Math.round(stats.medianMs / 3_600_000)).toBe(1);
});

it('folds a backlog of several batches', async () => {
  const agent = await pawl.deployed(saying('one'));
  await insertEnded(agent, Array(10_050).fill({ status: 'SUCCEEDED', ms: 5, hoursAgo: 100 }));
  await until(async () => (await fold(), (await pawl.sql('select from pawl.run_endings')).length === 0));
  expect((await versionOf(agent)).stats.succeeded).toBe(10_050);
});

it('gives series and health for an agent, and keeps environments apart', async () => {
  await pawl.must('environmentCreate', { name: 'quiet' });
  const agent = await pawl.deployed(saying('one'));
  const at = (hoursAgo: number, status = 'SUCCEEDED') => ({ status, ms: 1000, hoursAgo });
  await insertEnded(agent, [at(0), at(2), at(2, 'FAILED'), at(30)]);
  await fold();
  await insertEnded(agent, [at(2)]);
  const series = (args: string, client = pawl as AgentClient['client']) =>
    client.query(`{ runSeries(${args}) { startsAt ${ENDED} } }`);
  const total = (periods: any[]) =>
    periods.reduce((sum, { succeeded, failed }) => sum + succeeded + failed, 0);

  const hours = await series(`agent: "${agent.name}"`);
  expect(hours).toHaveLength(24);
  const busy = hours.findIndex(({ succeeded }: any) => succeeded > 0);
  expect(hours.slice(busy, busy + 3)).toMatchObject([
    { succeeded: 2, failed: 1, medianMs: expect.closeTo(1000, -2) },
    { succeeded: 0, medianMs: null },
    { succeeded: 1, failed: 0 },
  ]);
  expect(total(await series(`agent: "${agent.name}", interval: DAY, last: 4`))).toBe(5);
  expect(total(await series(`agent: "${agent.name}", interval: MINUTE, last: 60`))).toBe(1);
  expect(await agent.read('health { succeeded failed }')).toEqual({ health: { succeeded: 3, failed: 1 } });

  const [{ runs }] = await pawl.sql(
    `select count(*)::int as runs from pawl.agent_runs where status in ('SUCCEEDED', 'FAILED') and finished_at >= $1`,
    [hours[0].startsAt],
  );
  expect(total((await series('last: 26')).filter(({ startsAt }: any) => startsAt >= hours[0].startsAt))).toBe(
    runs,
  );
  const stranger = await pawl.withScopes(['READ'], 'quiet');
  expect(total(await series('last: 200', stranger))).toBe(0);
  await expect(series(`agent: "${agent.name}"`, stranger)).rejects.toThrow('AGENT_NOT_FOUND');
  await expect(series('last: 201')).rejects.toThrow('INVALID_INPUT');
});

it("charts a version, and a workflow with its steps' cost, alike from endings, rollups and the upgrade", async () => {
  const agent = await pawl.deployed(saying('one'));
  await insertEnded(agent, [{ status: 'FAILED', ms: 100 }]);
  await agent.deploy(saying('two'));
  await insertEnded(agent, [{ status: 'SUCCEEDED', ms: 100 }]);
  await pawl.sql(
    `insert into pawl.agent_runs (id, environment, agent_id, workflow, cost_usd, params, created_by, status, finished_at)
     select gen_random_uuid(), environment, agent_id, 'flow', 2, '{}', 'test', 'SUCCEEDED', now()
     from pawl.agents, unnest(array[id, null]) as agent_id where name = $1`,
    [agent.name],
  );
  const query = `query ($agent: String, $version: Int, $workflow: String) {
    runSeries(agent: $agent, versionNumber: $version, workflow: $workflow, last: 2) { succeeded failed costUsd } }`;
  const totals = async (filter: object) => {
    const [a, b] = await pawl.query(query, filter);
    return Object.keys(a).map((key) => a[key] + b[key]);
  };
  const filters = [...[1, 2, 3].map((version) => ({ agent: agent.name, version })), { workflow: 'flow' }];
  const upgrade = async () => {
    const [migration, runner] = [
      new FinerRollups(),
      { query: (text: string) => queryOn(pawl.database, text) } as any,
    ];
    await migration.down(runner);
    await migration.up(runner);
  };
  for (const step of [() => null, fold, upgrade]) {
    await step();
    expect(await Promise.all(filters.map(totals))).toEqual([
      [0, 1, 0],
      [1, 0, 0],
      [0, 0, 0],
      [1, 0, 4],
    ]);
  }
});
