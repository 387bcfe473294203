import { readProjectFolder } from '../../src/cli/authority/project-folder.js';
import { SecretsService } from '../../src/index.js';
import { runPawl } from '../support/cli.js';
import { folderOf, type Files } from '../support/folders.js';
import { ADMIN_KEY, usePawl } from '../support/pawl.js';
import { projectOf } from '../support/project.js';

const pawl = usePawl({ worker: false });
const cli = (args: string[], files: Files = {}, input?: string) =>
  runPawl(args, { cwd: folderOf(files), env: { PAWL_URL: pawl.url, PAWL_KEY: ADMIN_KEY }, input });
const current = async () => (await pawl.query('{ currentSnapshot { digest } }'))?.digest;

const project = (maxTotalCostUsd: number, instructions = 'Read.\nAnswer.\n') =>
  projectOf({
    defaults: { model: 'mock/m', policy: 'main' },
    agents: { helper: { instructions } },
    policies: { main: { execution: { maxTotalCostUsd } } },
  });

it('plans, asks before a HIGH risk, applies and restores', async () => {
  expect(await cli(['apply'], project(1))).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/is added\n +\+ execution:\n +\+ +maxTotalCostUsd: 1\n\n.*--accept-risks/s),
  });
  expect(await current()).toBeUndefined();
  const first = JSON.parse(
    (await cli(['apply', '--accept-risks', '--expect', 'none', '--json'], project(1))).stdout,
  );
  expect(await current()).toBe(first.digest);

  const { stdout } = await cli(['plan'], project(5, 'Read.\nAnswer briefly.\n'));
  expect(stdout.replace(/[\da-f]{12}/g, 'DIGEST')).toBe(`Agent "helper"
  MEDIUM  instructions is changed
            Read.
          - Answer.
          + Answer briefly.

Policy "main"
  HIGH    execution.maxTotalCostUsd is raised
          - 1
          + 5

Snapshot DIGEST -> DIGEST: 1 HIGH, 1 MEDIUM, 0 LOW.
`);

  expect(await cli(['apply', '--expect', 'none'], project(0))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('STALE_PLAN'),
  });
  expect((await cli(['apply'], project(0))).code).toBe(0);
  expect((await cli(['snapshots', 'restore', first.digest.slice(0, 12), '--accept-risks'])).code).toBe(0);
  expect((await cli(['snapshots', 'list'])).stdout).toMatch(/restored.*\n.*applied.*\n.*applied/);
  expect(JSON.parse((await cli(['snapshots', 'show', '--json'])).stdout).digest).toBe(first.digest);
});

it('validates every overlay with no server', async () => {
  const files = projectOf({
    providers: { mock: { type: 'mock' }, local: { type: 'openai' } },
    agents: { helper: { model: 'mock/m', policy: 'main' } },
    policies: { main: { execution: { maxTotalCostUsd: 1 } } },
    environments: { dev: {}, prod: { overrides: { agents: { helper: { model: 'local/unheard-of' } } } } },
  });
  const validate = (...args: string[]) => runPawl(['validate', ...args], { cwd: folderOf(files) });
  expect(await validate()).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/PRICE_UNKNOWN project.yaml, line \d+: In "prod"/),
  });
  expect(await validate('-e', 'dev')).toMatchObject({ code: 0, stdout: 'test is valid for: dev.\n' });
});

it('takes a secret from stdin, and lists and deletes it', async () => {
  expect((await cli(['secrets', 'set', 'TOKEN'], {}, 'hunter2\r\n')).code).toBe(0);
  expect(await pawl.get(SecretsService).read('default', 'TOKEN')).toBe('hunter2');
  expect((await cli(['secrets', 'list'])).stdout).toMatch(/TOKEN .* admin +ok/);
  expect((await cli(['secrets', 'delete', 'TOKEN', '--yes'])).code).toBe(0);
  expect((await cli(['secrets', 'list', '--json'])).stdout).toBe('[]\n');
});

it('uploads only the files that the project names', async () => {
  const files = projectOf(
    { agents: { helper: { input: { schema: 'schemas/in.json' } } } },
    {
      'schemas/in.json': '{ "$ref": "my%20part.json" }',
      'schemas/my part.json': 'true',
      'credentials.json': '{}',
      'agent.py': '',
    },
  );
  const paths = (await readProjectFolder(folderOf(files))).map(({ path }) => path);
  expect(paths).toEqual(['project.yaml', 'schemas/in.json', 'schemas/my part.json']);
});
