import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Builder, BuildJob, CheckedVersion } from '../../src/index.js';
import { succeeded } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

let before: (version: CheckedVersion) => unknown;
beforeEach(() => (before = () => undefined));

const pawl = usePawl({
  variables: { PAWL_RUN_SLOTS: '2', PAWL_BUILD_SLOTS: '1' },
  builder: (standard: Builder) => ({
    async build(version: CheckedVersion, job: BuildJob) {
      const foreign = await before(version);
      return typeof foreign === 'string' ? foreign : standard.build(version, job);
    },
  }),
});

const loseImages = () =>
  ['cache', 'blobs'].forEach((part) => rmSync(join(pawl.dataDir, part), { recursive: true }));
const statusOf = async ({ id }: { id: string }) => (await pawl.run(id, 'status')).status;

function holdBuilds(wanted: (version: CheckedVersion) => unknown) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  const held: CheckedVersion[] = [];
  before = (version) => wanted(version) && held.push(version) && released;
  return { held, release };
}

it("builds lost images through the host's builder, each once, while other runs use the slots", async () => {
  const lost = [await pawl.deployed(saying('first')), await pawl.deployed(saying('second'))];
  loseImages();
  const whole = await pawl.deployed(saying('whole'));
  await pawl.sql(`insert into pawl.concurrency_limits (lane, tenant, owner, max)
                  select 'runs', environment, id, 3 from pawl.agents`);
  const { held, release } = holdBuilds(({ rebuild }) => rebuild);
  const runs = [];
  for (const agent of [0, 0, 0, 1]) runs.push((await lost[agent]!.dispatch()).run);
  for (const run of runs) await until(async () => (await statusOf(run)) === 'RUNNING');

  expect(await whole.run()).toMatchObject({ output: 'whole' });
  expect(held).toMatchObject([{ number: 1 }]);
  await pawl.must('runCancel', { id: runs[0].id });
  await until(async () => (await statusOf(runs[0])) === 'CANCELLED');
  release();
  expect(await Promise.all(runs.slice(1).map(({ id }) => pawl.waitForRun(id, 'output attempt')))).toEqual(
    ['first', 'first', 'second'].map((output) => ({ output, attempt: 1 })),
  );
  expect(held).toHaveLength(2);
});

it('starts a single file while deploys fill every build slot', async () => {
  const { held, release } = holdBuilds(({ rebuild }) => !rebuild);
  const deploying = (await pawl.createAgent()).deploy(saying('slow'));
  await until(() => held.length);
  const single = await (await pawl.sibling({ flag: false, worker: false })).createAgent();
  succeeded(await single.save(saying('single')['agent.py']));
  expect(await single.run()).toMatchObject({ output: 'single', attempt: 1 });
  release();
  succeeded(await deploying);
});

it("says so when the host's builder gives an image that cannot run", async () => {
  before = () => 'elsewhere';
  expect(await (await pawl.deployed(saying('one'))).run()).toMatchObject({
    error: { code: 'PLATFORM_ERROR', message: expect.stringContaining('"elsewhere"') },
  });
});
