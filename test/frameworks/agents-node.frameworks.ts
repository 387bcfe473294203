import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { usePackageIndex } from '../support/package-index.js';
import { startPawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';

const index = usePackageIndex();
const PREFIX = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'pawl-tests', 'node-24');
const PAWL_NODE = join(PREFIX, 'bin', 'node');

beforeAll(() => {
  const options = ['--yes', '--quiet', '--override-channels', '--channel=conda-forge'];
  if (!existsSync(PAWL_NODE)) execFileSync('micromamba', ['create', ...options, '-p', PREFIX, 'nodejs=24']);
});

const FILES = {
  'package.json': '{ "dependencies": { "frame": "*" } }',
  'agent.ts': `import { version } from 'frame';
import { call, output } from 'pawl/agent';
await new Promise((resolve) => setTimeout(resolve, 5));
await call('tool.pay.default', { id: crypto.randomUUID(), at: Date.now(), luck: Math.random() });
output([process.versions.node.split('.')[0], version]);`,
};

it('picks packages for PAWL_NODE, builds an image again for it, and resumes a run on it', async () => {
  index.tarball('frame', '1.0.0');
  index.tarball('frame', '2.0.0', { engines: { node: '^24' } });
  const pawl = await startPawl({ variables: index.variables() });
  await pawl.must('packageAllow', { runtime: 'NODE', specs: ['frame@1'] });
  const agent = await pawl.deployed(FILES, 'bot');
  const tools = { pay: { type: 'mock', safety: { requiresApproval: true } } };
  await applyProject(pawl, projectOf({ agents: { bot: { tools: ['pay'] } }, tools }));
  const result = async () => {
    const { id, pendingApprovals, logText } = await agent.run({}, 'id logText pendingApprovals { id }');
    expect({ logText, pendingApprovals }).toEqual({
      logText: expect.any(String),
      pendingApprovals: [expect.anything()],
    });
    await pawl.must('approvalDecide', { id: pendingApprovals[0].id, decision: 'APPROVE' });
    const { output, error } = await pawl.waitForRun(id);
    return error ?? output;
  };
  expect(await result()).toEqual([process.versions.node.split('.')[0], '1.0.0']);

  await pawl.restart({ variables: { ...index.variables(), PAWL_NODE } });
  expect(await result()).toEqual(['24', '1.0.0']);
  expect(
    await pawl.must('packageAllow', { runtime: 'NODE', specs: ['frame'] }, 'packages { version } warnings'),
  ).toMatchObject({ packages: [{ version: '2.0.0' }], warnings: [] });
  expect((await agent.deploy(FILES, { upgrade: true })).version.imageRef).toMatch(/^node-24-/);
  for (let run = 0; run < 3; run++) expect(await result()).toEqual(['24', '2.0.0']);
});

it('gives that Node worker threads, and holds it to the limit on memory', async () => {
  const pawl = await startPawl({ variables: { PAWL_NODE } });
  const agent = await pawl.deployed({
    'agent.ts': `import { once } from 'node:events';
import { getHeapStatistics } from 'node:v8';
import { Worker } from 'node:worker_threads';
import { output, params } from 'pawl/agent';
const kept = [];
while (params.greedy) kept.push(Buffer.alloc(2 ** 24, 1));
const workers = [1, 2, 3].map(() => new Worker('setTimeout(() => {}, 200)', { eval: true }));
await Promise.all(workers.map((worker) => once(worker, 'exit')));
output(getHeapStatistics().heap_size_limit / 2 ** 20);`,
  });
  expect(await agent.run()).toMatchObject({ error: null, output: expect.toSatisfy((mib) => mib < 1024) });
  expect((await agent.run({ greedy: true })).error.code).toBe('OUT_OF_MEMORY');
});
