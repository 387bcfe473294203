import { execFile, execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { getOperationAST, parse } from 'graphql';
import { ROOT, runPawl, spawnServer } from '../support/cli.js';
import { anchorsOf, blocksOf, linksOf, PAGES, textOf } from '../support/docs.js';
import { folderOf, uploadsOf } from '../support/folders.js';
import { ADMIN_KEY, saying, startPawl, usePawl } from '../support/pawl.js';
import { projectOf } from '../support/project.js';

const bash = (script: string, cwd: string, env: object) =>
  promisify(execFile)('bash', ['-e', '-O', 'expand_aliases', '-c', script], {
    cwd,
    env: { ...process.env, ...env },
  });

const grep = (pattern: string, ...paths: string[]) =>
  execFileSync('grep', ['-rhoP', pattern, ...paths], { cwd: ROOT })
    .toString()
    .trim()
    .split('\n');

it("runs the README's commands against `pawl dev`", async () => {
  const env = { XDG_CONFIG_HOME: folderOf() };
  const clone = join(folderOf({ 'a clone/README.md': '' }), 'a clone');
  symlinkSync(join(ROOT, 'dist'), join(clone, 'dist'));
  const server = await spawnServer(['dev', '--data-dir', folderOf()], { env });
  // The first block is `npm start`, which needs a clone of its own: see test/installed.
  const [, ...commands] = blocksOf('README.md', 'sh');
  expect((await bash(commands.join('\n'), clone, env)).stdout).toMatch(/Hello, you![^]*v1 +ACTIVE/);
  await server.stop();
});

describe('the examples of agents', () => {
  const pawl = usePawl();
  const [counter] = blocksOf('docs/guides/agents.md', 'python');
  const [params] = blocksOf('docs/reference/params.md', 'python');

  it.each([
    ['agent.py', counter!],
    ['agent.ts', blocksOf('docs/guides/agents.md', 'typescript')[0]!],
  ])('have an %s that works', async (name, code) => {
    const agent = await pawl.deployed({ [name]: code });
    expect(await agent.run({ text: 'one two' })).toMatchObject({ output: { words: 2 } });
  });

  it('have PARAMS whose hidden field is dropped', async () => {
    const agent = await pawl.deployed({ 'agent.py': params! });
    expect((await agent.run({ invoice: 'INV-1' })).params).toEqual({
      queue: 'support',
      since: expect.any(String),
    });
  });
});

it.each(PAGES.filter((page) => blocksOf(page, 'graphql').length > 0))(
  'executes the GraphQL of %s, in order',
  async (page) => {
    const pawl = await startPawl();
    const { id } = await (await pawl.deployed(saying('example'), 'triage')).run();
    for (const example of blocksOf(page, 'graphql')) {
      if (getOperationAST(parse(example))!.operation === 'subscription') {
        for await (const _ of pawl.subscribe(example, { id })) break;
        continue;
      }
      const { data, errors } = await pawl.request(example, { id, files: uploadsOf(projectOf({})) });
      expect({ example, errors }).toEqual({ example });
      // The other pages speak of versions and projects that the reader is taken to have.
      if (page === 'docs/reference/api.md')
        expect(JSON.stringify(data)).not.toMatch(/"(userErrors":\[{|error":{|nodes":\[\])/);
    }
  },
);

it("runs the API's curl example", async () => {
  const { url } = await startPawl();
  const { stdout } = await bash(blocksOf('docs/reference/api.md', 'sh')[0]!, folderOf(), {
    PAWL_URL: url,
    PAWL_KEY: ADMIN_KEY,
  });
  expect(JSON.parse(stdout)).toMatchObject({ data: { viewer: { actor: 'admin' } } });
});

it.each(PAGES)('%s links only to files and headings that exist', (page) => {
  const isBroken = ({ path, anchor }: { path: string; anchor?: string }) =>
    !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

it('links to every page from the README', () => {
  const linked = linksOf('README.md').map(({ path }) => path);
  expect(PAGES.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
});

it('has every page and heading that the code names', () => {
  const named = grep(
    'docs/[\\w/-]+\\.md(#[\\w-]+)?',
    'src',
    'dashboard/src',
    'scripts',
    'deploy',
    '.env.example',
  );
  const isBroken = ([page, anchor]: string[]) =>
    !PAGES.includes(page!) || (anchor && !anchorsOf(page!).includes(anchor));
  expect(named.map((each) => each.split('#')).filter(isBroken)).toEqual([]);
});

it('explains only error codes that exist', () => {
  const known = new Set(grep('\\b[A-Z][A-Z_]{5,}\\b', 'src'));
  const explained = textOf('docs/troubleshooting.md').match(/(?<=`)[A-Z][A-Z_]{5,}(?=`)/g)!;
  expect(explained.filter((code) => !known.has(code))).toEqual([]);
});

it('shows project files that are valid', async () => {
  const examplesOf = (page: string) =>
    blocksOf(`docs/guides/${page}.md`, 'yaml').filter((yaml) => /^kind:/m.test(yaml));
  const [shop, overlay] = examplesOf('authority');
  const [providers, budget] = examplesOf('models');
  const empty = 'apiVersion: agentic.dev/v0\nkind: Project\nmetadata: { name: empty }\nspec: {}\n';
  for (const parts of [
    [shop, overlay],
    [providers, budget],
    [empty, ...examplesOf('tools'), ...examplesOf('approvals')],
  ]) {
    const cwd = folderOf({ 'project.yaml': parts.join('---\n') });
    expect(await runPawl(['validate'], { cwd })).toMatchObject({ code: 0, stderr: '' });
  }
});

it('states each limit at the default of its setting', () => {
  const pairsIn = (page: string, row: RegExp) =>
    [...textOf(page).matchAll(row)].map(
      ({ groups }) => `${groups!.name}=${groups!.value!.replaceAll(',', '')}`,
    );
  const stated = pairsIn('docs/reference/limits.md', /\| (?<value>[\d,]+)[^|]*\| `(?<name>PAWL_\w+)`/g);
  const declared = pairsIn('docs/reference/settings.md', /`(?<name>\w+)` +\| `(?<value>\d+)`/g);
  expect(stated).toContain('PAWL_MAX_CALLS=10000');
  expect(stated.filter((pair) => !declared.includes(pair))).toEqual([]);
});
