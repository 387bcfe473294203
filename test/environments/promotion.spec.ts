import { cliOf } from '../support/cli.js';
import { codesOf, type Client } from '../support/client.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: { ...index.variables(), PAWL_KEEP_VERSIONS: '0' } }));
let [staging, production] = [] as unknown as [Client, Client];

beforeAll(async () => {
  for (const name of ['staging', 'production']) await pawl.must('environmentCreate', { name });
  staging = await pawl.withScopes(['READ', 'RUN', 'DEPLOY'], 'staging');
  production = await pawl.withScopes(['READ', 'RUN', 'DEPLOY'], 'production');
});

const BUILD =
  'imageRef paramsSchema packages { name version digest } files { path content base64 executable }';
const promote = (agent: string, input: object = {}, client = production) =>
  client.mutate(
    'agentPromoteFrom',
    { agent, from: 'staging', fromKey: staging.key, ...input },
    `version { number status note ${BUILD} }`,
  );

it("serves staging's files, lock and image under production's own snapshot", async () => {
  index.wheel('tiny', '1.0');
  await pawl.must('packageAllow', { runtime: 'PYTHON', specs: ['tiny'] });
  const agent = await staging.deployed({
    'requirements.txt': 'tiny',
    'data.bin': Buffer.from([0xff, 0, 1]),
    'agent.py': 'import os, pawl, tiny\npawl.output([tiny.VERSION, os.environ.get("STAGE")])',
  });
  index.wheel('tiny', '2.0');
  await pawl.must('packageAllow', { runtime: 'PYTHON', specs: ['tiny==2.0'] });
  const project = projectOf({ agents: { [agent.name]: { env: { STAGE: 'live' } } } });
  await applyProject(pawl, project, { environment: 'production' });

  const { activeVersion } = await agent.read(`activeVersion { ${BUILD} }`);
  const promoted = { ...activeVersion, number: 1, status: 'ACTIVE', note: 'From staging v1' };
  expect(await promote(agent.name)).toEqual({ version: promoted, userErrors: [] });
  expect((await agent.via(production).run()).output).toEqual(['1.0', 'live']);
  // As after an answer that was lost.
  expect((await promote(agent.name)).version).toEqual(promoted);

  await agent.deploy(saying('no packages'));
  expect((await promote(agent.name)).version).toMatchObject({ number: 2, packages: [] });
  await pawl.must('garbageCollect', {});
  expect((await agent.read('version(number: 1) { imageRef }')).version.imageRef).toBeNull();
  expect((await promote(agent.name, { versionNumber: 1 })).version.packages).toEqual(activeVersion.packages);

  await pawl.must('packageRevoke', { runtime: 'PYTHON', name: 'tiny', version: '1.0' });
  expect(codesOf(await promote(agent.name, { versionNumber: 1 }))).toEqual(['REVOKED']);
});

it('needs DEPLOY here, and a key that may see the code there', async () => {
  const { name } = await staging.deployed(saying('one'));
  const runner = await pawl.withScopes(['RUN'], 'staging');
  for (const fromKey of [null, 'no-such-key', production.key, runner.key])
    await expect(promote(name, { fromKey })).rejects.toThrow('FORBIDDEN');
  await expect(promote(name, {}, await pawl.withScopes(['READ'], 'production'))).rejects.toThrow('FORBIDDEN');
  await expect(promote(name, { environment: 'production' }, staging)).rejects.toThrow('FORBIDDEN');
  expect(await production.query(`{ agent(name: "${name}") { id } }`)).toBeNull();

  const args = ['promote', name, '--from', 'staging'];
  expect((await cliOf(production).run(args, { env: { PAWL_FROM_KEY: staging.key } })).stdout).toContain(
    'v1 is live',
  );
  expect(await cliOf(pawl).json(...args, '-e', 'default')).toMatchObject({ number: 1, status: 'ACTIVE' });
});

it('starts a canary, and refuses what cannot be promoted', async () => {
  const { name } = await staging.deployed(saying('new'));
  await production.deployed(saying('old'), name);
  expect((await promote(name, { canary: { percent: 10 } })).version.status).toBe('CANARY');

  expect(codesOf(await promote('nobody'))).toEqual(['AGENT_NOT_FOUND']);
  expect(codesOf(await promote((await staging.createAgent()).name))).toEqual(['PROMOTION_REJECTED']);
  expect(codesOf(await promote(name, {}, staging))).toEqual(['INVALID_INPUT']);
  await pawl.createAgent('NODE', name);
  expect(codesOf(await promote(name, {}, pawl))).toEqual(['PROMOTION_REJECTED']);
});

it('rolls back to the version that served before, and never to one that was left', async () => {
  const agent = await pawl.deployed(saying('1'));
  const back = () => pawl.mutate('agentRollback', { agent: agent.name }, 'version { number }');
  expect(codesOf(await back())).toEqual(['ROLLBACK_REJECTED']);
  await agent.deploy(saying('2'));
  expect((await back()).version.number).toBe(1);
  await agent.deploy(saying('3'));
  await agent.deploy(saying('4, which never serves'), { activate: false });
  await agent.deploy(saying('5'));
  await agent.deploy(saying('6'), { canary: { percent: 10 } });
  expect((await back()).userErrors[0].message).toContain('pawl withdraw');
  await pawl.must('canaryWithdraw', { agent: agent.name });
  expect((await cliOf(pawl).run(['rollback', agent.name])).stdout).toContain('is back on v3');
  expect((await back()).version.number).toBe(1);
});
