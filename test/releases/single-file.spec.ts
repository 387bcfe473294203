import { codesOf, succeeded } from '../support/client.js';
import { GATED_RUN, grant, resume } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { decideAndWait, runWorkflow } from '../support/workflows.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ flag: 'stored', variables: index.variables() }));

const REPORT = `import importlib.util, pawl
pawl.output(importlib.util.find_spec("lib") and __import__("lib").VERSION)
`;
const ASK_AND_REPORT = `import pawl\npawl.call("tool.desk.ask", {})\n${REPORT}`;
const tools = { desk: { type: 'mock', safety: { requiresApproval: true } } };

const allow = (spec: string) => pawl.must('packageAllow', { runtime: 'PYTHON', specs: [spec] });
const give = (...specs: string[]) => pawl.must('singleFilePackagesSet', { runtime: 'PYTHON', specs });
const flip = async (enabled: boolean) => succeeded(await pawl.setFlag(enabled));

async function savedWithTheFlagOff(code: string) {
  await flip(false);
  const agent = await pawl.createAgent();
  succeeded(await agent.save(code));
  return agent;
}

/** While `work` runs, "lib" can only mean 1.0. Afterwards it means 2.0. */
async function beforeTheSecondRelease<T>(work: () => Promise<T>) {
  await pawl.must('packageRevoke', { runtime: 'PYTHON', name: 'lib', version: '2.0' });
  const result = await work();
  await allow('lib==2.0');
  return result;
}

beforeAll(async () => {
  for (const version of ['1.0', '2.0']) {
    index.wheel('lib', version);
    await allow(`lib==${version}`);
  }
});

describe('a run keeps the single-file packages that it was dispatched with', () => {
  async function suspended(flag: boolean) {
    await give('lib==1.0');
    const agent = await savedWithTheFlagOff(ASK_AND_REPORT);
    await grant(pawl, agent.name, { tools });
    if (flag) await flip(true);
    return { agent, run: await agent.run({}, GATED_RUN) };
  }

  it.each([
    ['with the flag off', false],
    ['on a legacy version', true],
  ])('%s', async (_, flag) => {
    const { agent, run } = await suspended(flag);
    await give('lib==2.0');
    expect(await resume(pawl, run)).toMatchObject({ output: '1.0' });
    expect(await resume(pawl, await agent.run({}, GATED_RUN))).toMatchObject({ output: '2.0' });
  });

  it('also when there were none', async () => {
    await give();
    const agent = await savedWithTheFlagOff(ASK_AND_REPORT);
    await grant(pawl, agent.name, { tools });
    const run = await agent.run({}, GATED_RUN);
    await give('lib==2.0');
    expect(await resume(pawl, run)).toMatchObject({ status: 'SUCCEEDED', output: null });
  });

  async function suspendedWorkflow() {
    await give('lib==1.0');
    const { name } = await savedWithTheFlagOff(REPORT);
    const steps = [
      { id: 'ask', uses: 'tool.desk.ask' },
      { id: 'report', agent: name },
    ];
    const flow = { steps, output: { value: '${steps.report.output}' } };
    await applyProject(pawl, projectOf({ tools, agents: { [name]: {} }, workflows: { flow } }));
    return runWorkflow(pawl, 'flow');
  }

  it("for a workflow's step that starts later", async () => {
    const run = await suspendedWorkflow();
    await give('lib==2.0');
    expect(await decideAndWait(pawl, run)).toMatchObject({ output: '1.0' });
  });

  it('and retention keeps their layer until the last such run has ended', async () => {
    const layersLeft = async () => {
      await pawl.sql(`update pawl.blobs set claimed_at = claimed_at - interval '2 days'`);
      await pawl.must('garbageCollect', {});
      return (await pawl.sql('select from pawl.layers')).length;
    };
    const { run } = await suspended(false);
    await give();
    expect(await layersLeft()).toBe(1);
    await resume(pawl, run);
    const flow = await suspendedWorkflow();
    await give();
    expect(await layersLeft()).toBe(1);
    await decideAndWait(pawl, flow);
    expect(await layersLeft()).toBe(0);
  });
});

describe('with the flag off, a version of one file', () => {
  beforeEach(() => flip(true));

  it('keeps its own lock, although the single-file packages have the same requirements', async () => {
    const files = { 'agent.py': REPORT, 'requirements.txt': 'lib\n' };
    const agent = await beforeTheSecondRelease(() => pawl.deployed(files));
    await give('lib');
    await flip(false);
    expect(await agent.run()).toMatchObject({ output: '1.0', version: null });
    await give();
    expect(await agent.run()).toMatchObject({ output: '1.0', version: null });
  });

  it('gets no package that it did not have', async () => {
    const agent = await pawl.deployed({ 'agent.py': REPORT });
    await give('lib');
    await flip(false);
    expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED', output: null });
  });

  it('can still import and read its package.json', async () => {
    const agent = await pawl.deployed({
      'agent.ts': `import { readFileSync } from 'node:fs';
        import { output } from 'pawl/agent';
        import manifest from './package.json';
        output([manifest.version, JSON.parse(readFileSync('package.json', 'utf8')).version]);`,
      'package.json': '{ "version": "3.1.4" }',
    });
    await flip(false);
    expect(await agent.run()).toMatchObject({ output: ['3.1.4', '3.1.4'], version: null });
  });
});

it("keeps the single-file packages' lock for the first save with the flag on", async () => {
  await beforeTheSecondRelease(() => give('lib'));
  const agent = await savedWithTheFlagOff(REPORT);
  await flip(true);
  expect(await agent.save(`# edited\n${REPORT}`)).toMatchObject({ version: { legacy: false } });
  expect(await agent.run()).toMatchObject({ output: '1.0' });
});

describe('a revoked package among the single-file ones', () => {
  const revoke = () => pawl.must('packageRevoke', { runtime: 'PYTHON', name: 'lib', version: '1.0' });
  beforeEach(() => give('lib==1.0'));
  afterEach(() => allow('lib==1.0'));

  it('blocks new saves until it is replaced, and leaves what is serving', async () => {
    const agent = await savedWithTheFlagOff(REPORT);
    await revoke();
    const refusal = { code: 'REVOKED', message: expect.stringMatching(/lib 1\.0.*packages single-file/) };
    expect((await agent.save('print(1)')).userErrors).toMatchObject([{ ...refusal, stage: 'REQUIREMENTS' }]);
    expect(await pawl.query('{ flagProblems { code message } }')).toEqual([refusal]);
    expect(await agent.run()).toMatchObject({ output: '1.0' });
    succeeded(await (await pawl.createAgent('NODE')).save('console.log(1)'));

    await give('lib==2.0');
    succeeded(await agent.save('print(1)'));
    expect(await pawl.query('{ flagProblems { code } }')).toEqual([]);
  });

  it('shows on a legacy version, which then takes force to roll back to', async () => {
    const agent = await savedWithTheFlagOff(REPORT);
    await flip(true);
    await agent.deploy({ 'agent.py': '' });
    await revoke();
    expect(await agent.read('version(number: 1) { legacy revokedPackages { name version } }')).toEqual({
      version: { legacy: true, revokedPackages: [{ name: 'lib', version: '1.0' }] },
    });
    expect(codesOf(await agent.rollBack(1))).toEqual(['REVOKED']);
  });
});

it('gives single files the packages of just one of several edits of the same list', async () => {
  await give();
  const edit = { runtime: 'PYTHON', specs: ['lib==1.0'], expected: { specs: [] } };
  const edits = await Promise.all([1, 2, 3, 4].map(() => pawl.mutate('singleFilePackagesSet', edit)));
  expect(edits.flatMap(codesOf)).toEqual(Array(3).fill('EDIT_CONFLICT'));
});
