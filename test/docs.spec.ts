import { execFile, execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { getOperationAST, parse } from 'graphql';
import { ROOT, spawnServer } from './support/cli.js';
import { blocksOf, PAGES, textOf } from './support/docs.js';
import { folderOf, uploadsOf } from './support/folders.js';
import { ADMIN_KEY, saying, startPawl, usePawl } from './support/pawl.js';
import { projectOf } from './support/project.js';

const bash = (script: string, cwd: string, env: object) =>
  promisify(execFile)('bash', ['-e', '-O', 'expand_aliases', '-c', script], {
    cwd,
    env: { ...process.env, ...env },
  });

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

describe('docs/guides/agents.md', () => {
  const pawl = usePawl();
  const [counter, params] = blocksOf('docs/guides/agents.md', 'python');

  it.each([
    ['agent.py', counter!],
    ['agent.ts', blocksOf('docs/guides/agents.md', 'typescript')[0]!],
  ])('has an %s that works', async (name, code) => {
    const agent = await pawl.deployed({ [name]: code });
    expect(await agent.run({ text: 'one two' })).toMatchObject({ output: { words: 2 } });
  });

  it('has PARAMS whose hidden field is dropped', async () => {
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
  const anchorsOf = (path: string) =>
    [...textOf(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...textOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].filter(
    ([, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(join(ROOT, path)) || (anchor && !anchorsOf(path).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

it('documents every setting', () => {
  const settings = execFileSync('grep', ['-rhoP', "Setting\\('\\K\\w+", 'src'], { cwd: ROOT })
    .toString()
    .trim()
    .split('\n');
  const manual = new Set(PAGES.flatMap((page) => textOf(page).match(/\w+/g)!));
  expect(settings.filter((name) => !manual.has(name))).toEqual([]);
});
