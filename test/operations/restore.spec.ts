import { execFile } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ImageBuilder } from '../../src/builds/image-builder.js';
import { Sandbox } from '../../src/sandbox/index.js';
import { ROOT } from '../support/cli.js';
import type { Client } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { useHttpServer } from '../support/http.js';
import { saying, startPawl } from '../support/pawl.js';
import { applyProject, projectOf, setSecret } from '../support/project.js';

const REFUNDER = {
  'agent.py':
    'import pawl\npawl.call("tool.shop.note", {})\npawl.call("tool.shop.refund", {})\npawl.output("refunded")',
};
const variables = {
  PAWL_EGRESS_ALLOW: '127.0.0.1',
  PAWL_ENCRYPTION_KEYS: 'a-key-that-is-kept-apart-from-the-backup',
};

let calls: string[];
beforeEach(() => (calls = []));
const shop = useHttpServer((request, response) => {
  calls.push(`${request.url} ${request.headers.authorization}`);
  response.end('{}');
});

/** A run that has made one call and waits to make another, while a newer version is active. */
async function suspend(pawl: Client) {
  const operations = {
    note: { method: 'POST', path: '/note', safety: { requiresApproval: false } },
    refund: { method: 'POST', path: '/refund' },
  };
  const http = { baseUrl: shop.url, headers: { authorization: 'env:TOKEN' } };
  await setSecret(pawl, 'TOKEN', 'the-secret');
  const agent = await pawl.deployed(REFUNDER, 'refunder');
  await applyProject(
    pawl,
    projectOf({
      agents: { refunder: { tools: ['shop'] } },
      tools: { shop: { type: 'http', http, operations } },
    }),
  );
  const run = await agent.run({}, 'id status pendingApprovals { id }');
  expect(run.status).toBe('SUSPENDED');
  await agent.deploy(saying('newer'));
  return run;
}

async function expectToResume(pawl: Client, run: any) {
  await pawl.must('approvalDecide', { id: run.pendingApprovals[0].id, decision: 'APPROVE' });
  expect(await pawl.waitForRun(run.id, 'output version { number } journalFault')).toEqual({
    output: 'refunded',
    version: { number: 1 },
    journalFault: null,
  });
  expect(calls).toEqual(['/note the-secret', '/refund the-secret']);
}

/** Runs the first shell block under this heading of the manual, word for word. */
async function follow(heading: string, cwd: string, env: object) {
  const manual = readFileSync(join(ROOT, 'docs', 'guides', 'storage.md'), 'utf8');
  const steps = /```sh\n(.*?)```/s.exec(manual.slice(manual.indexOf(`### ${heading}\n`)))![1]!;
  await promisify(execFile)('sh', ['-ec', steps], { cwd, env: { ...process.env, ...env } });
}

it('resumes a suspended run from a backup, in an empty database and store', async () => {
  const backup = folderOf();
  const before = { DATABASE_URL: await createDatabase(), PAWL_BLOB_STORE: folderOf() };
  const lost = await startPawl({ database: before.DATABASE_URL, variables: { ...variables, ...before } });
  const run = await suspend(lost);
  await follow('Back up', backup, before);
  await lost.stop();
  for (const folder of [lost.dataDir, before.PAWL_BLOB_STORE]) rmSync(folder, { recursive: true });

  const after = { DATABASE_URL: await createDatabase({ migrated: false }), PAWL_BLOB_STORE: folderOf() };
  await follow('Restore', backup, after);
  const restored = await startPawl({
    database: after.DATABASE_URL,
    migrate: false,
    variables: { ...variables, ...after },
  });
  const build = vi.spyOn(restored.get(ImageBuilder), 'build');
  await expectToResume(restored, run);
  expect(build).not.toHaveBeenCalled();
});

it("builds a suspended run's version again for a worker whose Python was upgraded", async () => {
  const pawl = await startPawl({ variables });
  const run = await suspend(pawl);
  await pawl.restart();
  vi.spyOn(pawl.get(Sandbox), 'identify').mockResolvedValue('upgraded');
  const build = vi.spyOn(pawl.get(ImageBuilder), 'build');
  await expectToResume(pawl, run);
  expect(build).toHaveBeenCalledTimes(1);
  expect(await build.mock.results[0]!.value).toMatch(/^upgraded:/);
});
