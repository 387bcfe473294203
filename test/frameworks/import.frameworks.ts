// Run by `npm run test:frameworks`. It fetches GitHub's own description from npm.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { extract } from 'tar';
import { parse } from 'yaml';
import { runPawl } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import { GATED_RUN, grant, resume, sendJson, useRecordingServer } from '../support/gateway.js';
import { headOf, setSecret } from '../support/project.js';
import { agentFile, useFrameworks } from './support/frameworks.js';

const DESCRIPTION = 'package/generated/api.github.com.json';

const { pawl, deployed, onWorker } = useFrameworks();
const cwd = folderOf({ 'project.yaml': `${headOf('Project', 'test')}spec: { imports: [github.yaml] }` });
const source = folderOf();
const importing = (...picks: string[]) =>
  runPawl(['tools', 'import', join(source, DESCRIPTION), ...picks, '--force'], { cwd });

/** As GitHub does, it names the repository by its id in the link to the next page. */
const github = useRecordingServer(({ url }, response) => {
  const number = url.includes('page=2') ? 2 : 1;
  const link = `<${github.url}/repositories/42/issues?state=all&per_page=1&after=Y3Vy&page=2>; rel="next"`;
  sendJson(response, url.includes('/issues?') ? [{ number }] : {}, 200, number === 1 ? { link } : {});
});

beforeAll(async () => {
  const { stdout } = await promisify(execFile)('npm', ['pack', '--silent', '@octokit/openapi@24.0.0'], {
    cwd: source,
  });
  await extract({ file: join(source, stdout.trim()), cwd: source }, [DESCRIPTION]);
});

it("imports all of GitHub's API as a tool that is valid", async () => {
  const { operations, warnings } = JSON.parse((await importing('*', '--json')).stdout);
  expect(operations.length).toBeGreaterThan(1200);
  expect(warnings.filter((warning: string) => warning.includes('left out'))).toEqual([
    expect.stringContaining('uploads.github.com'),
  ]);
  expect(await runPawl(['validate'], { cwd })).toMatchObject({
    code: 0,
    stdout: 'test is valid for: default.\n',
  });
});

it('lets Octokit do what was picked, and nothing else', async () => {
  await importing('issues/list-for-repo', 'issues/create', 'repos/get-content', 'git/get-ref');
  const { spec } = parse(readFileSync(join(cwd, 'github.yaml'), 'utf8'));
  const agent = await deployed(agentFile('octokit-imported.ts'));
  await setSecret(pawl, 'GITHUB_TOKEN', 'the-token-of-the-tests');
  const environments = { default: { overrides: { tools: { github: { http: { baseUrl: github.url } } } } } };
  await grant(pawl, agent.name, { tools: { github: spec }, environments });

  const run = await onWorker('cold', async () => resume(pawl, await agent.run({}, GATED_RUN)));
  expect(run).toMatchObject({ error: null, output: { numbers: [1, 2], refused: 400, unpicked: 403 } });
  expect(github.lines()).toEqual([
    'GET /repos/acme/shop/issues?state=all&per_page=1',
    'GET /repositories/42/issues?state=all&per_page=1&after=Y3Vy&page=2',
    'GET /repos/acme/shop/contents/src%2Fa%20b.ts?ref=main',
    'GET /repos/acme/shop/git/ref/heads%2Ffeature%2Fx',
    'POST /repos/acme/shop/issues',
  ]);
  expect(github.seen.at(-1)!.headers.authorization).toBe('Bearer the-token-of-the-tests');
});
