import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Archives } from '../../src/builds/archives.js';
import { packFolder, withEsbuild } from '../../src/sandbox/index.js';
import { codesOf } from '../support/client.js';
import { folderOf, SAVED_AS, type Files } from '../support/folders.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { processesWhere } from '../support/warm.js';

const pawl = usePawl();
const faultsOf = async (files: Files) =>
  (await (await pawl.createAgent('agent.ts' in files ? 'NODE' : 'PYTHON')).deploy(files)).userErrors;
const outputOf = async (files: Files) => {
  const run = await (await pawl.deployed(files)).run();
  return run.error ?? run.output;
};

describe('a build refuses what would break at start', () => {
  it.each<[string, Files, object]>([
    [
      'a Python syntax error in a file that nothing imports',
      { 'agent.py': '', 'lib/x.py': '\ndef f(:' },
      { code: 'SYNTAX_ERROR', file: 'lib/x.py', line: 2 },
    ],
    [
      'so many functions of one name that Python would take minutes over them',
      { 'agent.py': '', 'x.py': 'def f(): pass\n'.repeat(5001) },
      { code: 'LIMIT_EXCEEDED', file: 'x.py' },
    ],
    ['a return outside a function', { 'agent.py': 'return 1' }, { code: 'SYNTAX_ERROR', line: 1 }],
    ['a missing package', { 'agent.py': 'import os\nimport httpx' }, { code: 'IMPORT_NOT_FOUND', line: 2 }],
    [
      'a missing import in a helper',
      { 'agent.py': 'from lib import x', 'lib/x.py': 'import gone' },
      { code: 'IMPORT_NOT_FOUND', file: 'lib/x.py' },
    ],
    [
      'a missing name',
      { 'agent.py': 'from x import old', 'x.py': 'def new(): ...' },
      { code: 'IMPORT_NOT_FOUND', file: 'agent.py' },
    ],
    [
      'a relative import in the script',
      { 'agent.py': 'from . import x', 'x.py': '' },
      { code: 'IMPORT_NOT_FOUND' },
    ],
    [
      "an import of one of the machine's own packages",
      { 'agent.py': 'import pip' },
      { code: 'IMPORT_NOT_FOUND' },
    ],
    [
      'a TypeScript syntax error in a file that nothing imports',
      { 'agent.ts': '', 'lib/x.ts': '\nlet = = 1' },
      { code: 'SYNTAX_ERROR', file: 'lib/x.ts', line: 2 },
    ],
    [
      "an import of one of the server's own packages",
      { 'agent.ts': "\nimport { z } from 'zod'; z;" },
      { code: 'IMPORT_NOT_FOUND', file: 'agent.ts', line: 2 },
    ],
    [
      "an import of a server's file",
      { 'agent.ts': `import a from '${join(import.meta.dirname, '..', '..', 'package.json')}'; a;` },
      { code: 'IMPORT_NOT_FOUND' },
    ],
    [
      'a missing export',
      { 'agent.ts': "import { old } from './x.js'; old();", 'x.ts': 'export const fresh = 1;' },
      { code: 'IMPORT_NOT_FOUND' },
    ],
  ])('%s', async (_, files, fault) => {
    expect(await faultsOf(files)).toMatchObject([{ stage: 'BUILD', ...fault }]);
  });

  it('and never runs the agent', async () => {
    const agent = await pawl.createAgent();
    const { version } = await agent.deploy({
      'agent.py': 'import helper\nraise SystemExit(1)',
      'helper.py': 'print("it " + "ran")',
    });
    expect(version).toMatchObject({ status: 'ACTIVE', buildLog: expect.not.stringContaining('it ran') });
  });
});

describe('a build accepts', () => {
  it('optional imports, packages, namespace folders and an edited search path', async () => {
    const agent = `
import sys, pawl
try:
    import ujson
except ImportError:
    pass
from pkg import word
from loose.part import other
sys.path.append("vendor")
from vendored import third
pawl.output([word, other, third, __name__])`;
    const files = {
      'pkg/__init__.py': 'from .inner import *',
      'pkg/inner.py': 'word = 1',
      'loose/part.py': 'other = 2',
      'vendor/vendored.py': 'third = 3',
    };
    expect(await outputOf({ 'agent.py': agent, ...files })).toEqual([1, 2, 3, '__main__']);
  });

  it('TypeScript with top-level await, JSON, enums, require, and data beside a helper', async () => {
    const agent = `
import * as pawl from 'pawl/agent';
import type { Absent } from 'types-only';
import settings from './settings.json';
import { Color, read } from './lib/index.js';
const optional = await import('not-installed').catch(() => 'fallback');
pawl.output([settings.a, Color.Red, await read(), optional, require('node:path').sep]);`;
    const lib = `
import { readFile } from 'node:fs/promises';
export enum Color { Red = 'red' }
export const read = () => readFile(new URL('./data.txt', import.meta.url), 'utf8');`;
    const files = {
      'agent.ts': agent,
      'settings.json': '{"a": 1}',
      'lib/index.ts': lib,
      'lib/data.txt': 'data',
    };
    expect(await outputOf(files)).toEqual([1, 'red', 'data', 'fallback', '/']);
  });

  it.each(Object.entries(SAVED_AS))('source saved as %s', async (_, save) => {
    expect(await outputOf({ 'agent.py': save('import pawl\nPARAMS = []\npawl.output("""é\n""")\n') })).toBe(
      'é\n',
    );
    expect(
      await outputOf({ 'agent.ts': save("import { output } from 'pawl/agent';\noutput(`é\n`);\n") }),
    ).toBe('é\n');
  });

  it('Windows paths, and gives the same image as on Linux', async () => {
    const agent = await pawl.createAgent();
    const linux = await agent.deploy({ 'agent.py': 'import lib.helper', 'lib/helper.py': 'x = 1' });
    const windows = await agent.deploy({ '.\\agent.py': 'import lib.helper', 'lib\\helper.py': 'x = 1' });
    expect(linux.version.imageRef).toMatch(/[\da-f]{64}$/);
    expect(windows.version.imageRef).toBe(linux.version.imageRef);
  });

  it('binary data, unchanged', async () => {
    const agent = await pawl.deployed({
      'agent.py': 'import pawl\npawl.output(list(open("b.bin", "rb").read()))',
      'b.bin': Buffer.from([0, 255, 13, 10]),
    });
    expect(await agent.run()).toMatchObject({ output: [0, 255, 13, 10] });
    expect((await agent.read('activeVersion { files { content base64 } }')).activeVersion.files[1]).toEqual({
      content: 'AP8NCg==',
      base64: true,
    });
  });
});

it.each<[Files, string]>([
  [{ 'main.py': '' }, 'NO_ENTRYPOINT'],
  [{ 'agent.py': '', '../x.py': '' }, 'BAD_PATH'],
  [{ 'agent.py': '', '/etc/x': '' }, 'BAD_PATH'],
  [{ 'agent.py': '', 'a/b.py': '', 'a\\b.py': '' }, 'BAD_PATH'],
  [{ 'agent.py': '', a: '', 'a/b': '' }, 'BAD_PATH'],
  [{ 'agent.py': Buffer.from('print("caf\xe9")', 'latin1') }, 'BAD_ENCODING'],
  [Object.fromEntries(Array.from({ length: 2001 }, (_, index) => [`${index}.txt`, ''])), 'LIMIT_EXCEEDED'],
])('stores nothing for files that are refused (%#)', async (files, code) => {
  const agent = await pawl.createAgent();
  expect(await agent.deploy(files)).toMatchObject({ version: null, userErrors: [{ code, stage: 'FILES' }] });
  expect(await agent.statuses()).toEqual({});
});

it('keeps the serving PARAMS when a deploy has bad ones', async () => {
  const agent = await pawl.deployed({
    'agent.py': 'PARAMS = [{"name": "a", "type": "string", "required": True}]',
  });
  expect(await agent.deploy({ 'agent.py': '\nPARAMS = [{"name": "a", "type": "text"}]' })).toMatchObject({
    version: { status: 'FAILED' },
    userErrors: [{ stage: 'PARAMS', file: 'agent.py', line: 2, field: 'a' }],
  });
  expect(codesOf(await agent.dispatch())).toEqual(['PARAM_REQUIRED']);
});

it('builds an image again when its blob is gone', async () => {
  const own = await startPawl();
  const agent = await own.deployed(saying('still here'));
  await own.stop();
  await Promise.all(['blobs', 'cache'].map((part) => rm(join(own.dataDir, part), { recursive: true })));
  await own.start();
  expect(await agent.run()).toMatchObject({ output: 'still here' });
});

it('compiles TypeScript again after the compiler has died', async () => {
  expect(await faultsOf({ 'agent.ts': 'console.log(1)' })).toEqual([]);
  const children = processesWhere(
    'stat',
    (text) => /\(esbuild\) . (\d+)/.exec(text)?.[1] === `${process.pid}`,
  );
  expect(children).not.toEqual([]);
  for (const pid of children) process.kill(pid, 'SIGKILL');
  expect(await faultsOf({ 'agent.ts': 'console.log(2)' })).toEqual([]);
});

it('blames the source when the compiler dies of it twice', async () => {
  const crash = () => Promise.reject(new Error('The service was stopped'));
  await expect(withEsbuild(crash)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

it('unpacks an archive that ends in large files, whole', async () => {
  const own = await startPawl();
  const archives = own.get(Archives);
  for (const kib of [1, 63, 64, 200, 256, 1000]) {
    const files = Object.fromEntries([1, 2, 3, 4].map((n) => [`lib/${n}.bin`, Buffer.alloc(kib * 1024, n)]));
    const folder = await archives.unpack(await archives.store(packFolder(folderOf(files))));
    for (const [path, content] of Object.entries(files))
      expect(content.equals(await readFile(join(folder, path)))).toBe(true);
  }
});
