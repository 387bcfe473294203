import { cliOf } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const CAUSE =
  'The environment "default" requires the gvisor driver. Start a worker with PAWL_SANDBOX=gvisor.';

it('holds back the runs, builds and rehearsals of an environment that requires another driver', async () => {
  const [agent, rehearsed] = [await pawl.deployed(saying('one')), await pawl.deployed(saying('one'))];
  await rehearsed.run();
  const cli = cliOf(pawl);
  expect(await cli.json('environments', 'require', 'default', 'gVisor')).toMatchObject({
    requiredDriver: 'GVISOR',
  });

  const { run } = await agent.dispatch();
  const waitingRun = () => pawl.run(run.id, 'status logText waitingFor');
  await until(async () => (await waitingRun()).waitingFor);
  expect(await waitingRun()).toEqual({ status: 'QUEUED', logText: '', waitingFor: CAUSE });
  const { version } = await agent.deploy(saying('two'), { wait: false });
  await until(
    async () =>
      (await pawl.sql('select from pawl.agent_versions where strpos(build_log, $1) > 0', [CAUSE])).length,
  );
  await pawl.must('agentRehearse', { agent: rehearsed.name, versionNumber: 1, wait: false });
  const rehearsal = async () =>
    (await rehearsed.read('activeVersion { rehearsal { waitingFor verdict } }')).activeVersion.rehearsal;
  expect(await until(async () => (await rehearsal()).waitingFor)).toBe(CAUSE);

  // The worker is sound, and has other environments to serve.
  expect(await (await fetch(`${pawl.url}/readyz`)).json()).toMatchObject({ checks: { fit: true } });

  await pawl.must('environmentRequireDriver', { name: 'default', driver: 'BUBBLEWRAP' });
  expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'one' });
  expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
  await until(async () => (await rehearsal()).verdict === 'SAME');
});

it('lifts a requirement only when it is told to, and only of an environment that exists', async () => {
  const require = async (input: object) => codesOf(await pawl.mutate('environmentRequireDriver', input));
  expect(await require({ name: 'default' })).toEqual(['INVALID_INPUT']);
  expect(await require({ name: 'nowhere', driver: 'E2B' })).toEqual(['ENVIRONMENT_NOT_FOUND']);
  expect(await require({ name: 'default', driver: null })).toEqual([]);
  expect(await pawl.query('{ environments { requiredDriver } }')).toEqual([{ requiredDriver: null }]);
});
