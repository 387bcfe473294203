import { loadProject } from '../../src/projects/index.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, faultsOf, projectOf } from '../support/project.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));
const ODD = `it's "é" $HOME \\ \n second line`;

const AGENTS = {
  PYTHON: {
    publish: () =>
      index.wheel('settings', '1.0', {
        files: { 'settings/__init__.py': 'import os\nMODE = os.environ.get("MODE")\n' },
      }),
    files: {
      'requirements.txt': 'settings',
      'agent.py': 'import settings\nimport pawl\npawl.output([settings.MODE])',
    },
  },
  NODE: {
    publish: () =>
      index.tarball('settings', '1.0.0', {}, { 'index.js': 'export const mode = process.env.MODE ?? null;' }),
    files: {
      'package.json': '{ "dependencies": { "settings": "*" } }',
      'agent.ts': `import { mode } from 'settings';\nimport { output } from 'pawl/agent';\noutput([mode]);`,
    },
  },
};

it.each(['PYTHON', 'NODE'] as const)(
  "gives a %s package the snapshot's variables as it loads, on a first run and on later ones",
  async (runtime) => {
    AGENTS[runtime].publish();
    await pawl.must('packageAllow', { runtime, specs: ['settings'] });
    const agent = await pawl.deployed(AGENTS[runtime].files);
    for (const mode of [ODD, 'other', null]) {
      await applyProject(pawl, projectOf({ agents: { [agent.name]: { env: mode && { MODE: mode } } } }));
      for (let run = 0; run < 3; run++) expect((await agent.run()).output).toEqual([mode]);
    }
  },
);

it('keeps the variables that a run started with when it resumes', async () => {
  const agent = await pawl.deployed({
    'agent.py': 'import os, pawl\npawl.call("tool.pay.default")\npawl.output(os.environ["MODE"])',
  });
  const apply = (MODE: string) =>
    applyProject(
      pawl,
      projectOf({
        agents: { [agent.name]: { env: { MODE }, tools: ['pay'] } },
        tools: { pay: { type: 'mock', safety: { requiresApproval: true } } },
      }),
    );
  await apply('old');
  const { id, pendingApprovals } = await agent.run({}, 'id pendingApprovals { id }');
  await apply('new');
  await pawl.must('approvalDecide', { id: pendingApprovals[0].id, decision: 'APPROVE' });
  expect(await pawl.waitForRun(id)).toMatchObject({ output: 'old' });
});

it('lets no project replace a variable that Pawl gives a run', async () => {
  const agent = await pawl.deployed({ 'agent.py': 'import os, pawl\npawl.output(list(os.environ))' });
  await applyProject(pawl, projectOf({ agents: { [agent.name]: { model: 'mock/m' } } }));
  const names: string[] = (await agent.run()).output;
  const canBeSet = (name: string) =>
    faultsOf(() => loadProject(projectOf({ agents: { bot: { env: { [name]: { literal: 'a' } } } } })))
      .length === 0;
  expect(names).toContain('HOME');
  expect(names.filter(canBeSet)).toEqual([]);
});
