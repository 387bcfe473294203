import { adminCaller, DeployStage, RedeployError, ReleasesService } from '../../src/index.js';
import { codesOf, type AgentClient } from '../support/client.js';
import { uploadsOf } from '../support/folders.js';
import { elsewhere, saying, startPawl, TestPawl, usePawl } from '../support/pawl.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';
import { hurry } from '../support/triggers.js';
import { until } from '../support/until.js';
import { ImageBuilder } from '../../src/builds/image-builder.js';

const BROKEN = { 'agent.py': `${FAILS_TO_BUILD}def broken(:\n` };

describe.each(['an injected builder', 'the real builder and sandbox'])(
  'the redeploy proof, with %s',
  (kind) => {
    const builder = new ScriptedBuilder();
    const worker = new TestPawl();
    const pawl = usePawl({ worker: false });
    if (kind !== 'an injected builder') {
      const hold = builder.build.bind(builder);
      builder.build = async (version, ...rest: any[]) => {
        await hold({ ...version, files: new Map() });
        return worker.get(ImageBuilder).build(version, rest[0]);
      };
    }
    beforeAll(() => worker.start({ builder, database: pawl.database, variables: elsewhere(pawl) }));
    afterAll(() => worker.stop());

    describe('A. build failure leaves prior active version serving', () => {
      let agent: AgentClient;
      let error: unknown;
      beforeAll(async () => {
        agent = await pawl.deployed(saying('one'));
        const input = { agent: agent.name, files: uploadsOf(BROKEN) };
        error = await pawl
          .get(ReleasesService)
          .deploy(adminCaller(), input)
          .catch((thrown) => thrown);
      });

      it('redeploy raises RedeployError(build)', () => {
        expect(error).toBeInstanceOf(RedeployError);
        expect(error).toMatchObject({ stage: DeployStage.BUILD });
      });

      it('active pointer still v1 (agent not broken)', async () => {
        expect(await agent.read('code activeVersion { number }')).toEqual({
          code: saying('one')['agent.py'],
          activeVersion: { number: 1 },
        });
        expect(await agent.run()).toMatchObject({ output: 'one' });
      });

      it("failed build recorded as a 'failed' version", async () => {
        expect(await agent.read('version(number: 2) { status errors { stage } }')).toEqual({
          version: { status: 'FAILED', errors: [{ stage: 'BUILD' }] },
        });
      });
    });

    describe('B. in-flight isolation (run before edit stays on old version)', () => {
      let edit: any, first: any, second: any;
      beforeAll(async () => {
        const agent = await pawl.deployed(saying('one'));
        const { run } = await agent.dispatch();
        edit = await agent.deploy(saying('two'));
        [first, second] = [await pawl.waitForRun(run.id), await agent.run()];
      });

      it('edit activated v2', () =>
        expect(edit).toMatchObject({ activated: true, version: { number: 2, status: 'ACTIVE' } }));
      it('run R1 (pre-edit) still bound to v1', () =>
        expect(first).toMatchObject({ version: { number: 1 }, output: 'one' }));
      it('run R2 (post-edit) bound to v2', () =>
        expect(second).toMatchObject({ version: { number: 2 }, output: 'two' }));
      it('the two runs resolved DIFFERENT versions', () => expect(first.version).not.toEqual(second.version));

      it('keeps R1 on v1 when it was still queued at the edit', async () => {
        const agent = await pawl.deployed(saying('one'));
        await agent.deploy(saying('two'));
        await agent.rollBack(1);
        await worker.stop();
        const { run } = await agent.dispatch();
        await pawl.sql(
          `select pawl_queue.reschedule_jobs(array_agg(id), run_at => 'infinity') from pawl_queue.jobs where task_identifier = 'run'`,
        );
        await worker.start();
        expect(await agent.deploy(saying('three'))).toMatchObject({ activated: true });
        expect(await pawl.run(run.id)).toMatchObject({ status: 'QUEUED' });
        await pawl.sql(
          `select pawl_queue.reschedule_jobs(array_agg(id), run_at => now()) from pawl_queue.jobs where task_identifier = 'run'`,
        );
        expect(await pawl.waitForRun(run.id)).toMatchObject({ version: { number: 1 }, output: 'one' });
      });
    });

    describe('C. forward-only activate', () => {
      it('older build (v8) did NOT clobber newer active (v9)', async () => {
        const agent = await pawl.createAgent();
        for (let number = 1; number < 8; number++) await agent.deploy(saying(`${number}`));
        const slow = builder.hold(8);
        const eighth = agent.deploy(saying('8'));
        await slow.begun;
        await agent.deploy(saying('9'));
        slow.release();
        expect(await eighth).toMatchObject({
          activated: false,
          userErrors: [],
          version: { status: 'SUPERSEDED' },
        });
        expect(await agent.run()).toMatchObject({ version: { number: 9 }, output: '9' });
      });
    });
  },
);

describe('saves that race', () => {
  const builder = new ScriptedBuilder();
  const pawl = usePawl({ builder });

  it('gives 50 concurrent saves 50 numbers, and activates the highest good one', async () => {
    const agent = await pawl.createAgent();
    const saves = await Promise.all(
      Array.from({ length: 50 }, (_, index) => agent.deploy(index % 3 === 1 ? BROKEN : saying(`${index}`))),
    );
    const numbers = saves.map(({ version }) => version.number);
    expect(numbers.toSorted((a, b) => a - b)).toEqual(Array.from({ length: 50 }, (_, index) => index + 1));
    const best = Math.max(...numbers.filter((_, index) => index % 3 !== 1));
    expect(await agent.run()).toMatchObject({
      version: { number: best },
      output: `${numbers.indexOf(best)}`,
    });
  });

  it('keeps the rollback when an older build finishes later', async () => {
    const agent = await pawl.createAgent();
    for (const number of [1, 2, 3, 4]) await agent.deploy(saying(`${number}`));
    const slow = builder.hold(5);
    const fifth = agent.deploy(saying('5'));
    await slow.begun;
    await agent.deploy(saying('6'));
    expect(await agent.rollBack(4)).toMatchObject({
      activated: true,
      agent: { activeVersion: { number: 4 } },
    });
    slow.release();
    expect(await fifth).toMatchObject({ activated: false });
    expect(await agent.statuses()).toMatchObject({ 4: 'ACTIVE', 5: 'SUPERSEDED', 6: 'SUPERSEDED' });
    expect(await agent.rollBack(5)).toMatchObject({ agent: { code: saying('5')['agent.py'] } });
  });

  it('holds no transaction, lock or connection while it builds', async () => {
    const tight = await startPawl({
      builder,
      variables: { PAWL_DATABASE_POOL_SIZE: '2', PAWL_BUILD_SLOTS: '8' },
    });
    const agent = await tight.createAgent();
    const holds = [1, 2, 3].map((number) => builder.hold(number));
    const deploys = holds.map(() => agent.deploy(saying('slow')));
    await Promise.all(holds.map(({ begun }) => begun));
    const open = `select from pg_stat_activity where datname = current_database() and state like 'idle in%'`;
    expect(await tight.sql(open)).toEqual([]);
    expect(await agent.deploy(saying('quick'))).toMatchObject({ activated: true });
    holds.forEach(({ release }) => release());
    await Promise.all(deploys);
  });

  it("keeps the active version's other files on a save, unless a newer build changes them", async () => {
    const agent = await pawl.deployed({ ...saying('one'), 'word.txt': 'kept' });
    await agent.save('import pawl\npawl.output(open("word.txt").read())');
    expect(await agent.run()).toMatchObject({ output: 'kept' });
    const slow = builder.hold(3);
    const { version } = await agent.deploy({ ...saying('three'), 'word.txt': 'changed' }, { wait: false });
    expect(version.status).toBe('BUILDING');
    expect(codesOf(await agent.save('print(4)'))).toEqual(['STALE_BASE']);
    slow.release();
    expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
  });

  it('refuses to roll back to a version that never built, and names those that did', async () => {
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(BROKEN);
    expect((await agent.rollBack(2)).userErrors).toMatchObject([
      { code: 'ROLLBACK_REJECTED', message: expect.stringContaining('v1') },
    ]);
    expect(codesOf(await agent.rollBack(7))).toEqual(['VERSION_NOT_FOUND']);
  });

  it("masks a builder's unexpected error, and fails the version as the platform's fault after four tries", async () => {
    const build = vi.fn().mockRejectedValue(new Error('secret detail'));
    const crashing = await startPawl({ logger: false, builder: { build } });
    const deploying = (await crashing.createAgent()).deploy(saying('one'));
    const payload = await until(() => Promise.race([deploying, hurry(crashing, 'deploy').then(() => null)]));
    expect(build).toHaveBeenCalledTimes(4);
    expect(payload).toMatchObject({
      version: { status: 'FAILED' },
      userErrors: [{ code: 'PLATFORM_ERROR', stage: 'BUILD' }],
    });
    expect(JSON.stringify(payload)).not.toContain('secret detail');
  });

  it('fails a build that runs past its time limit', async () => {
    const hasty = await startPawl({ builder, variables: { PAWL_BUILD_TIMEOUT_SECONDS: '1' } });
    builder.hold(1);
    expect(codesOf(await (await hasty.createAgent()).deploy(saying('one')))).toEqual(['BUILD_TIMEOUT']);
  });
});
