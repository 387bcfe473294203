import { succeeded } from '../support/client.js';
import { SAVED_AS, type Files } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { projectsOn, versionsIn } from '../support/projects.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));
const { allow, deploy, outputOf, warningsOf } = projectsOn(pawl, 'NODE');

const json = (value: object) => JSON.stringify(value, null, 2);
const tsconfig = (compilerOptions: object) => ({ 'tsconfig.json': json({ compilerOptions }) });
const needing = (dependencies: object, rest: object = {}) => ({
  'package.json': json({ dependencies, ...rest }),
});
const SDK = "import { output } from 'pawl/agent';\n";
const FIELD = `${SDK}class Base { set a(value: number) { output('set'); } }
class Own extends Base { a = 1; } new Own();`;
const LEGACY = `${SDK}const seen: unknown[] = []; const field = (_: object, key: unknown) => void seen.push(typeof key);
class Ticket { @field title!: string; } output(seen);`;

beforeAll(async () => {
  const commonJs = { type: 'commonjs' };
  index.tarball('old-style', '1.0.0', commonJs, {
    'index.js': `Object.assign(module.exports, { __esModule: true, default: () => 'default', named: () => 'named' });`,
  });
  index.tarball(
    'view',
    '1.0.0',
    { exports: { './jsx-runtime': './index.js' } },
    {
      'index.js': 'export const jsx = (tag, { children }) => `<${tag}>${children}`;',
    },
  );
  index.tarball('settings', '1.0.0', {}, tsconfig({ experimentalDecorators: true }));
  await allow('old-style', 'view', 'settings');
});
const ALL = { 'old-style': '1', view: '1', settings: '1' };

describe('a project runs as it does for its author', () => {
  it.each<[string, Files, unknown]>([
    [
      'aliases and baseUrl, inherited from another folder, among comments',
      {
        'tsconfig.json': '{ // ours\n "extends": ["@tsconfig/node20/tsconfig.json", "./config/base"], }',
        'config/base.json': json({
          compilerOptions: {
            baseUrl: '../src',
            paths: { '@/*': ['gone/*', '*'], '@/deep/*': ['${configDir}/other/*'] },
          },
        }),
        'agent.ts': `${SDK}import a from '@/a.js'; import b from 'lib/b'; import c from '@/deep/c'; output([a, b, c]);`,
        'src/a.ts': 'export default 1;',
        'src/lib/b.ts': 'export default 2;',
        'other/c/index.ts': 'export default 3;',
      },
      [1, 2, 3],
    ],
    [
      "subpath imports, the project's own name, and a folder's main",
      {
        'package.json': json({
          name: 'mine',
          exports: { './b': './dist/b.js' },
          imports: { '#lib/*': { types: './x.d.ts', default: './dist/lib/*.js' }, '#path': 'node:path' },
        }),
        'agent.ts': `${SDK}import a from '#lib/a'; import b from 'mine/b'; import c from './c'; import { sep } from '#path'; output([a, b, c, sep]);`,
        'src/lib/a.ts': 'export default 1;',
        'src/b.ts': 'export default 2;',
        'c/package.json': json({ main: 'start.js' }),
        'c/start.js': 'module.exports = 3;',
      },
      [1, 2, 3, '/'],
    ],
    ['legacy decorators', { ...tsconfig({ experimentalDecorators: true }), 'agent.ts': LEGACY }, ['string']],
    ['standard decorators', { ...tsconfig({ target: 'ESNext' }), 'agent.ts': LEGACY }, ['object']],
    [
      'settings from a package',
      { ...needing(ALL), 'tsconfig.json': json({ extends: 'settings' }), 'agent.ts': LEGACY },
      ['string'],
    ],
    [
      'decorator metadata, also of types from other files',
      {
        ...tsconfig({ experimentalDecorators: true, emitDecoratorMetadata: true, paths: { '~/*': ['./*'] } }),
        'types.ts':
          "export interface Shape {} export enum Mood { Glad = 'glad' } export class Store {} export type Tags = string[];",
        'unused.ts': 'export class Spare { constructor(@((() => {}) as any) a: string) {} }',
        'agent.ts': `${SDK}import { Shape, Mood, Store, Tags } from '~/types';
const seen: unknown[] = [];
Object.assign(Reflect, { metadata: (key: string, type: any) => () => void seen.push([type].flat().map((each) => each.name).join()) });
const mark = (..._: any[]) => {};
@mark class Row { @mark title!: string; constructor(@mark a: Store, b: Shape, c: Mood, d: Tags, e: Date) {} }
output([...seen, Row.name, Mood.Glad, import.meta.filename]);`,
      },
      ['String', 'Store,Object,String,Array,Date', 'Row', 'glad', '/agent/agent.ts'],
    ],
    [
      'fields that are assigned, under an old target',
      { ...tsconfig({ target: 'ES2020' }), 'agent.ts': FIELD },
      'set',
    ],
    [
      'fields that are defined',
      { ...tsconfig({ target: 'ES2020', useDefineForClassFields: true }), 'agent.ts': FIELD },
      null,
    ],
    [
      'JSX',
      {
        ...needing(ALL),
        ...tsconfig({ jsx: 'react-jsx', jsxImportSource: 'view' }),
        'agent.ts': `${SDK}import page from './page'; output(page);`,
        'page.tsx': 'export default <p>{__dirname}</p>;',
      },
      '<p>/agent',
    ],
    [
      'TypeScript that is written for CommonJS',
      {
        ...needing(ALL),
        ...tsconfig({ module: 'commonjs' }),
        'agent.ts': `${SDK}import whole, { named } from 'old-style'; import helper = require('./helper');
export const PARAMS = [];
if (require.main === module) output([whole(), named(), helper]);`,
        'helper.ts': 'export = { isMain: require.main === module };',
      },
      ['default', 'named', { isMain: false }],
    ],
    [
      'JavaScript in CommonJS, which starts at its main and requires its plugins by name',
      {
        'package.json': json({ main: 'app/index.js' }),
        'app/index.js': `const { join } = require('path'); const names = require('./names');
for (const file of require('fs').readdirSync(join(__dirname, 'plugins'))) require(join(__dirname, 'plugins', file));
if (!module.parent) require('pawl/agent').output([names, require.resolve('./names')]);`,
        'app/names.js': 'module.exports = [];',
        'app/plugins/one.js': "require('../names').push('one');",
        'scripts/wait.mjs': 'await 1;',
      },
      [['one'], '/agent/app/names.js'],
    ],
    [
      'a start script that names a built file, with data beside its source',
      {
        'package.json': json({
          type: 'module',
          main: 'index.js',
          scripts: { start: 'tsc && node dist/main.js' },
        }),
        'src/prompt.md': 'Be brief.',
        'src/main.ts': `${SDK}import { readFileSync } from 'node:fs';
if (import.meta.url === \`file://\${process.argv[1]}\` && import.meta.main)
  output(readFileSync(new URL('prompt.md', import.meta.url), 'utf8'));`,
      },
      'Be brief.',
    ],
    [
      'a computed import, whose module shares its state with the others',
      {
        ...tsconfig({ paths: { '@/*': ['./*'] } }),
        'agent.ts': `${SDK}import { names } from './names';
for (const name of ['a.ts', 'b.js', 'a']) await import(\`./tools/\${name}\`);
await import('@/tools/' + 'c'.trim());
const data = await import(new URL('data.json', import.meta.url).href);
output([names, data.default, (await import(['node', 'path'].join(':'))).sep]);`,
        'names.ts': 'export const names: string[] = [];',
        'data.json': '[1]',
        'tools/a.test.ts': "import { it } from 'vitest'; it();",
        ...Object.fromEntries(
          ['a', 'b', 'c', 'd'].map((name) => [
            `tools/${name}.ts`,
            `import { names } from '../names'; names.push(await '${name}');`,
          ]),
        ),
      },
      [['a', 'b', 'c'], [1], '/'],
    ],
    [
      'threads and processes that start from TypeScript',
      {
        ...needing(ALL, { type: 'commonjs' }),
        'agent.ts': `${SDK}import { Worker, isMainThread, parentPort } from 'node:worker_threads';
import { execFileSync, fork } from 'node:child_process'; import { once } from 'node:events';
if (isMainThread) {
  const started = [
    new Worker(new URL('./jobs/job.ts', import.meta.url), { execArgv: ['--import', 'tsx'] }),
    new Worker(__filename),
    fork(__dirname + '/jobs/child.js'),
  ];
  const answers = await Promise.all(started.map(async (each) => (await once(each, 'message'))[0]));
  output([...answers, \`\${execFileSync(process.execPath, ['--import=tsx', 'jobs/print.ts', 'word'])}\`]);
} else parentPort!.postMessage('itself');`,
        'jobs/job.ts':
          "import { parentPort } from 'node:worker_threads'; import { named } from 'old-style'; parentPort!.postMessage(named());",
        'jobs/child.ts': 'process.send!(42 as number);',
        'jobs/print.ts': 'process.stdout.write(process.argv[2] as string);',
      },
      ['named', 'itself', 42, 'word'],
    ],
  ])('%s', async (_, files, output) => {
    expect(await outputOf(files)).toEqual(output);
  });

  it.each(Object.entries(SAVED_AS))('with a tsconfig.json saved as %s', async (_, save) => {
    const settings = save('{\n// why\n"compilerOptions": { "experimentalDecorators": true }\n}');
    expect(await outputOf({ 'tsconfig.json': settings, 'agent.ts': LEGACY })).toEqual(['string']);
  });
});

it.each<[string, Files, RegExp]>([
  [
    'settings outside the folder',
    { 'tsconfig.json': json({ extends: '../../base.json' }) },
    /extends "..\/..\/base.json"/,
  ],
  [
    "one of the server's files",
    { ...needing(ALL), 'tsconfig.json': json({ extends: `${process.cwd()}/tsconfig.json` }) },
    /not among/,
  ],
  [
    'settings in a development package',
    { 'tsconfig.json': json({ extends: '@acme/base' }) },
    /"@acme\/base", which is not installed/,
  ],
  ['settings that extend themselves', { 'tsconfig.json': json({ extends: './tsconfig' }) }, /circle/],
  ['damaged settings', { 'tsconfig.json': '{\n"a": 1\n"b": 2 }' }, /tsconfig.json, line 3: comma expected/],
  ['a transformer', tsconfig({ plugins: [{ transform: 'typia/lib/transform' }] }), /"typia\/lib\/transform"/],
  [
    'a development package, at its own line',
    {
      'package.json': json({ devDependencies: { zod: '4' } }),
      'agent.ts': "type A = 1;\n\n\nimport { z } from 'zod';\nz(__dirname);",
    },
    /line 4: .* Move its package from "devDependencies"/,
  ],
])('refuses %s by name', async (_, files, message) => {
  const { userErrors } = await deploy({ 'agent.ts': 'console.log(1);', ...files });
  expect(userErrors).toMatchObject([{ stage: 'BUILD', message: expect.stringMatching(message) }]);
});

it('warns of what fails only the run that gets to it', async () => {
  const deployed = await deploy({
    'agent.ts': "export const later = () => import('absent');\nawait import(`./${'tool'}.ts`);",
    'tool.ts': "\nimport { a } from 'gone'; a();",
    'package.json': json({ engines: { node: '<18' } }),
  });
  expect(await warningsOf(deployed)).toMatchObject([
    { code: 'INTERPRETER_DIFFERS' },
    { code: 'IMPORT_NOT_FOUND', file: 'agent.ts', line: 1 },
    { code: 'IMPORT_NOT_FOUND', file: 'tool.ts', line: 2 },
  ]);
  expect((await deployed.agent.run()).error.message).toContain('nothing provides "gone"');
});

it('builds a version that was made without its settings to the same image again', async () => {
  const { agent, version } = await deploy({
    ...tsconfig({ experimentalDecorators: true }),
    'agent.ts': LEGACY,
  });
  await agent.deploy({ 'agent.ts': 'console.log(1);' });
  await pawl.sql(
    'update pawl.agent_versions set reads_project = false, entrypoint = null, image_ref = null where id = $1',
    [version.id],
  );
  succeeded(await agent.rollBack(1));
  expect(await agent.run()).toMatchObject({ output: ['object'] });
});

describe('packages', () => {
  it('refuses an addon that its install script would make, and warns of other scripts', async () => {
    const building = { scripts: { install: 'prebuild-install || node-gyp rebuild' } };
    index.tarball('addon', '1.0.0', building, { 'prebuilds/darwin-arm64/a.node': '' });
    index.tarball('prebuilt', '1.0.0', building, { 'prebuilds/linux-x64/a.node': '' });
    index.tarball('browser', '1.0.0', { scripts: { postinstall: 'node download.js' } });
    await allow('addon', 'prebuilt', 'browser');
    const manifest = needing({ addon: '1', prebuilt: '1', browser: '1' });
    expect((await deploy({ ...manifest, 'agent.ts': "import 'addon';" })).userErrors).toMatchObject([
      { code: 'NEEDS_INSTALL_SCRIPT', field: 'addon', message: expect.stringContaining('node-gyp rebuild') },
    ]);
    expect(await warningsOf(await deploy({ ...manifest, 'agent.ts': "import 'prebuilt';" }))).toMatchObject([
      { message: expect.stringMatching(/^addon 1.0.0 needs/) },
      { message: expect.stringMatching(/^browser .*node download.js/) },
    ]);
  });

  it("installs an optional dependency that is an alias of the package's own release for this system", async () => {
    index.tarball('tool', '1.0.0-here', { os: [process.platform] });
    index.tarball('tool', '1.0.0-there', { os: ['win32'] });
    const optionalDependencies = { 'tool-here': 'npm:tool@1.0.0-here', 'tool-there': 'npm:tool@1.0.0-there' };
    index.tarball('tool', '1.0.0', { optionalDependencies }, { 'index.js': "export * from 'tool-here';" });
    await allow('tool');
    const agent = `${SDK}import { version } from 'tool'; output(version);`;
    expect(await outputOf({ ...needing({ tool: '*', pawl: 'file:../pawl' }), 'agent.ts': agent })).toBe(
      '1.0.0-here',
    );
  });

  it('follows package-lock.json where it can, says where it cannot, and catches up', async () => {
    for (const name of ['leaf', 'twig'])
      for (const version of ['1.0.0', '1.1.0', '1.2.0'])
        index.tarball(name, version, name === 'twig' ? { dependencies: { leaf: '1' } } : {});
    await allow('twig@1.1.0', 'twig@1.2.0', 'leaf@1.1.0');
    const locking = (twig: string, leaf: string, range = '1') => ({
      ...needing({ twig: range }),
      'agent.ts': "import 'twig';",
      'package-lock.json': json({
        lockfileVersion: 3,
        packages: {
          '': { dependencies: { twig: '1' }, devDependencies: { tsx: '4' } },
          'node_modules/twig': {
            version: twig,
            resolved: 'http://127.0.0.1:9/twig.tgz',
            dependencies: { leaf: '1' },
          },
          'node_modules/leaf': { version: leaf },
          'node_modules/tsx': { version: '4.0.0', dev: true },
        },
      }),
    });
    const { agent, ...first } = await deploy(locking('1.1.0', '1.0.0'));
    expect(versionsIn(first)).toEqual(['leaf 1.2.0', 'twig 1.1.0']);
    const departure = {
      code: 'LOCK_DEPARTED',
      message: expect.stringMatching(/leaf 1.2.0 in place of 1.0.0.*allow node leaf@1.0.0$/),
    };
    expect(await warningsOf(first)).toMatchObject([departure]);
    expect(await warningsOf(await agent.save("import 'twig'; // edited"))).toMatchObject([departure]);

    await allow('leaf@1.0.0');
    const second = await agent.deploy(locking('1.1.0', '1.0.0'));
    expect([versionsIn(second), await warningsOf(second)]).toEqual([['leaf 1.0.0', 'twig 1.1.0'], []]);
    const stale = await agent.deploy(locking('1.1.0', '1.0.0', '^1.2.0'));
    expect(versionsIn(stale)).toEqual(['leaf 1.0.0', 'twig 1.2.0']);
    expect(await warningsOf(stale)).toMatchObject([{ message: expect.stringContaining('does not fit') }]);
  });
});
