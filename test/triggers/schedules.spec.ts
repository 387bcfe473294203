import { codesOf } from '../support/client.js';
import { jobsDone } from '../support/jobs.js';
import { saying, startPawl, usePawl, type TestPawl } from '../support/pawl.js';
import { ECHO, firingsOf, hurry, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const YEARLY = '0 0 29 2 *';

const fired = (name: string, count = 1, server: TestPawl = pawl) =>
  until(async () => {
    const firings = await firingsOf(server, 'schedules', name);
    return firings.length >= count ? firings : null;
  });

describe('saving a schedule', () => {
  beforeAll(() =>
    pawl.deployed({ 'agent.py': `PARAMS = [{"name": "count", "type": "integer"}]\n${ECHO}` }, 'counter'),
  );

  it('shows the next times, on the clock of its zone', async () => {
    const input = { name: 'tokyo', agent: 'counter', cron: ' 30  9 * * MON ', timeZone: 'asia/tokyo' };
    const { schedule } = await pawl.must('scheduleSet', input, 'schedule { cron timeZone nextTimes }');
    expect(schedule).toMatchObject({ cron: '30 9 * * MON', timeZone: 'Asia/Tokyo' });
    expect(
      schedule.nextTimes.map((time: string) => [new Date(time).getUTCDay(), time.slice(11, 16)]),
    ).toEqual(Array(5).fill([1, '00:30']));
    expect(await pawl.query('{ cronTimes(cron: "30 9 * * 1", timeZone: "Asia/Tokyo") }')).toEqual(
      schedule.nextTimes,
    );
  });

  it.each([
    [{ cron: '61 * * * *' }, 'BAD_CRON', 'minute: 61'],
    [{ cron: '* * * * * *' }, 'BAD_CRON', 'five fields'],
    [{ cron: '2030-01-01T00:00:00' }, 'BAD_CRON', 'five fields'],
    [{ cron: '0 0 30 2 *' }, 'BAD_CRON', 'never comes'],
    [{ cron: '@reboot' }, 'BAD_CRON', '@reboot'],
    [{ cron: undefined }, 'INVALID_INPUT', 'needs a cron line'],
    [{ timeZone: 'America/Gotham' }, 'BAD_TIME_ZONE', 'America/Gotham'],
    [{ timeZone: 'EST' }, 'BAD_TIME_ZONE', 'EST'],
    [{ agent: 'nobody' }, 'AGENT_NOT_FOUND', 'nobody'],
    [{ agent: undefined }, 'INVALID_INPUT', 'an agent or a workflow'],
    [{ workflow: 'too' }, 'INVALID_INPUT', 'an agent or a workflow'],
    [{ params: { count: 'many' } }, expect.any(String), 'count'],
    [{ params: [1] }, 'INVALID_INPUT', 'JSON object'],
  ])('refuses %j by name', async (change, code, text) => {
    const { userErrors } = await pawl.mutate('scheduleSet', {
      name: 'bad',
      agent: 'counter',
      cron: YEARLY,
      ...change,
    });
    expect(userErrors).toMatchObject([{ code, message: expect.stringContaining(text) }]);
    expect(await pawl.query('{ schedules(name: "bad") { nodes { id } } }')).toEqual({ nodes: [] });
  });

  it('keeps what a later save leaves out, and logs both', async () => {
    const first = {
      name: 'kept',
      agent: 'counter',
      cron: YEARLY,
      timeZone: 'Europe/Paris',
      params: { count: 1 },
    };
    await pawl.must('scheduleSet', first);
    const selection = 'schedule { name agent cron timeZone params }';
    const { schedule } = await pawl.must('scheduleSet', { name: 'kept', cron: '@yearly' }, selection);
    expect(schedule).toEqual({ ...first, cron: '@yearly' });
    const changes = await pawl.query('{ changes(subject: "schedule:kept") { nodes { action } } }');
    expect(changes.nodes).toEqual([{ action: 'schedule.changed' }, { action: 'schedule.created' }]);
  });

  it('takes the RUN scope, in the same environment', async () => {
    const input = { name: 'scoped', agent: 'counter', cron: YEARLY };
    const others = await pawl.withScopes(['READ', 'DEPLOY', 'APPLY', 'APPROVE']);
    await expect(others.mutate('scheduleSet', input)).rejects.toThrow('FORBIDDEN');
    await (await pawl.withScopes(['RUN'])).must('scheduleSet', input);
    await expect(others.mutate('triggerDelete', { name: 'scoped' })).rejects.toThrow('FORBIDDEN');
    await pawl.must('environmentCreate', { name: 'other' });
    const stranger = await pawl.withScopes(['READ', 'RUN'], 'other');
    expect(codesOf(await stranger.mutate('triggerPause', { name: 'scoped' }))).toEqual(['TRIGGER_NOT_FOUND']);
    expect(await stranger.query('{ schedules { nodes { id } } }')).toEqual({ nodes: [] });
  });
});

describe('firing', () => {
  it('binds the version that is active by then', async () => {
    const agent = await pawl.deployed(saying('old'));
    await pawl.must('scheduleSet', { name: 'late', agent: agent.name, cron: YEARLY, params: { a: 1 } });
    await agent.deploy(saying('new'));
    await pawl.sql(`update pawl.triggers set due_at = date_trunc('second', now()) where name = 'late'`);
    await hurry(pawl, 'schedule');
    const [firing] = await fired('late');
    expect(firing).toMatchObject({ outcome: 'STARTED', missed: 0, run: { createdBy: 'schedule:late' } });
    expect(await pawl.waitForRun(firing.run.id)).toMatchObject({ output: 'new', params: { a: 1 } });
  });

  it('records a failure when a new version refuses the params, and goes on', async () => {
    const agent = await pawl.deployed({ 'agent.py': ECHO });
    await pawl.must('scheduleSet', { name: 'stale', agent: agent.name, cron: YEARLY, params: { old: 1 } });
    await agent.deploy({ 'agent.py': `PARAMS = [{"name": "fresh", "type": "string"}]\n${ECHO}` });
    await makeDue(pawl, 'stale');
    await fired('stale');
    const { nodes } = await pawl.query(
      '{ schedules(name: "stale") { nodes { lastFiring { outcome error { message } } } } }',
    );
    expect(nodes[0].lastFiring).toEqual({
      outcome: 'FAILED',
      error: { message: expect.stringContaining('old') },
    });

    await agent.rollBack(1);
    await makeDue(pawl, 'stale');
    expect((await fired('stale', 2))[1].outcome).toBe('STARTED');
  });

  it('starts one run after an outage, and counts the times that it missed', async () => {
    const agent = await pawl.deployed(saying('hi'));
    await pawl.must('scheduleSet', { name: 'outage', agent: agent.name, cron: '@yearly' });
    const year = new Date().getUTCFullYear();
    await makeDue(pawl, 'outage', new Date(`${year - 12}-01-01Z`));
    expect(await fired('outage')).toMatchObject([{ outcome: 'STARTED', missed: 12 }]);
    expect(await pawl.sql(`select due_at from pawl.triggers where name = 'outage'`)).toEqual([
      { dueAt: new Date(`${year + 1}-01-01Z`) },
    ]);
  });

  it('starts nothing while paused, and does not catch up afterwards', async () => {
    const agent = await pawl.deployed(saying('hi'));
    await pawl.must('scheduleSet', { name: 'resting', agent: agent.name, cron: YEARLY });
    const { trigger } = await pawl.must(
      'triggerPause',
      { name: 'resting' },
      'trigger { ... on Schedule { nextTimes } }',
    );
    expect(trigger.nextTimes).toEqual([]);
    await makeDue(pawl, 'resting');
    await until(
      async () =>
        (await pawl.sql(`select 1 from pawl.triggers where name = 'resting' and due_at > now()`))[0],
    );
    await pawl.must('triggerPause', { name: 'resting', paused: false });
    expect(await firingsOf(pawl, 'schedules', 'resting')).toEqual([]);
    await makeDue(pawl, 'resting');
    expect(await fired('resting')).toHaveLength(1);
  });

  it('loses no time that is due to a save, or to there being no worker', async () => {
    const server = await startPawl();
    const agent = await server.deployed(saying('hi'));
    await server.restart({ worker: false });
    await server.must('scheduleSet', { name: 'due', agent: agent.name, cron: YEARLY });
    await makeDue(server, 'due');
    await server.must('scheduleSet', { name: 'due', cron: YEARLY, params: { edited: true } });
    await server.restart({ worker: true });
    expect(await fired('due', 1, server)).toMatchObject([{ run: { params: { edited: true } } }]);
  });

  it.each([
    ['30 2 * * *', ['2024-03-09T07:30', '2024-03-10T07:00', '2024-03-11T06:30']],
    ['30 1 * * *', ['2024-03-09T06:30', '2024-03-10T06:30', '2024-03-11T05:30']],
    ['30 2 * * *', ['2024-11-02T06:30', '2024-11-03T07:30', '2024-11-04T07:30']],
    ['30 1 * * *', ['2024-11-02T05:30', '2024-11-03T05:30', '2024-11-04T06:30']],
    ['30 2,14 * * *', ['2024-03-09T19:30', '2024-03-10T07:00', '2024-03-10T18:30']],
    ['30 1,13 * * *', ['2024-11-03T05:30', '2024-11-03T18:30', '2024-11-04T06:30']],
  ])(
    'runs "%s" once for each time on two servers while the clocks of New York change: %j',
    async (cron, times) => {
      const server = await startPawl();
      await server.sibling();
      const agent = await server.deployed(saying('hi'));
      await server.must('scheduleSet', {
        name: 'nightly',
        agent: agent.name,
        cron,
        timeZone: 'America/New_York',
      });
      // With the servers' clock in the past, each next time is due at once by the database's.
      const start = new Date(`${times[0]}Z`);
      const [realNow, behindMs] = [Date.now.bind(Date), Date.now() - start.getTime()];
      vi.spyOn(Date, 'now').mockImplementation(() => realNow() - behindMs);
      await makeDue(server, 'nightly', start, 8);
      await until(async () => (await server.sql('select from pawl.firings')).length >= times.length);
      await server.must('triggerPause', { name: 'nightly' });
      vi.restoreAllMocks();
      await until(async () => (await server.sql('select 1 from pawl.triggers where due_at > now()'))[0]);
      // A copy that began before the pause may have started its run, and not have recorded it yet.
      await jobsDone(server, 'schedule');

      const firings = await server.sql('select due_at, outcome from pawl.firings order by due_at');
      expect(firings.slice(0, 3)).toEqual(
        times.map((time) => ({ dueAt: new Date(`${time}Z`), outcome: 'STARTED' })),
      );
      expect(await server.sql('select from pawl.agent_runs')).toHaveLength(firings.length);
    },
  );
});
