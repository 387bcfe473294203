// Puts the SDK where an editor, a type checker and a test runner look for packages. No upload takes those places.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { applyEdits, modify } from 'jsonc-parser';
import { surveyPython } from '../../builds/working-copy.js';
import { decodeText } from '../../platform/index.js';
import { writeTree, type FileTree } from '../../platform/storage/index.js';
import { asTable, readPackageJson, Runtime } from '../../runtimes/index.js';
import { readLocalKit } from '../../sandbox/index.js';
import { CliError } from '../cli-error.js';
import { during } from '../terminal.js';
import { findEnvironment } from './python.js';

const NODE_SDK = '.pawl/sdk';
const LINK = `file:${NODE_SDK}`;
const SANDBOX = join(import.meta.dirname, '..', '..', 'sandbox');
const TYPES = [join(SANDBOX, 'guest/node/agent.d.ts'), join(SANDBOX, 'local/guest/node/testing.d.ts')];

/** Gives where it is now. */
export function installSdk(folder: string, runtime: keyof typeof Runtime, python?: string): Promise<string> {
  return runtime === 'PYTHON' ? installForPython(folder, python) : installForNode(folder);
}

async function installForPython(folder: string, named?: string): Promise<string> {
  const { packages } = await surveyPython(
    named ?? findEnvironment(folder) ?? (await createEnvironment(folder)),
  );
  const files = new Map<string, Buffer>();
  for (const [name, content] of await readLocalKit(Runtime.PYTHON)) {
    const module = basename(name, '.py');
    if (module === 'pawl_testing') files.set('pawl/testing.py', content);
    // mypy reads the types of an installed module only if it is a package with this marker.
    else if (/^_?pawl/.test(module))
      files.set(`${module}/__init__.py`, content).set(`${module}/py.typed`, Buffer.alloc(0));
  }
  const target = join(packages, 'pawl-sdk');
  await replaceFolder(target, files);
  await writeFile(join(packages, 'pawl-sdk.pth'), 'pawl-sdk\n');
  return target;
}

async function createEnvironment(folder: string): Promise<string> {
  const [{ executable }, prefix] = [await surveyPython('python3'), join(folder, '.venv')];
  const isNew = !existsSync(prefix);
  try {
    await during('Creating .venv', () => promisify(execFile)(executable, ['-m', 'venv', prefix]));
  } catch (error) {
    if (isNew) await rm(prefix, { recursive: true, force: true });
    const { stdout = '', stderr = '' } = error as { stdout?: string; stderr?: string };
    throw CliError.of(
      'NO_PYTHON',
      `python3 could not create a virtual environment. ${(stderr || stdout).trim()}`,
    );
  }
  if (isNew) await writeFile(join(prefix, '.gitignore'), '*\n');
  return join(prefix, 'bin', 'python');
}

/** It is listed among the `devDependencies`, or else the next `npm install` would remove it. */
async function installForNode(folder: string): Promise<string> {
  const path = join(folder, 'package.json');
  const text = existsSync(path) ? await readFile(path) : undefined;
  const manifest = text ? readPackageJson(new Map([['package.json', text]])) : {};
  const listed = { ...asTable(manifest.dependencies), ...asTable(manifest.devDependencies) }.pawl;
  const link = join(folder, 'node_modules', 'pawl');
  // The whole package has the SDK too.
  if (listed !== undefined && listed !== LINK) return link;

  const exports = { './agent': './agent.js', './testing': './testing.js' };
  const own = { name: 'pawl', version: '0.0.0', private: true, type: 'module', exports };
  const kit = [...(await readLocalKit(Runtime.NODE))].filter(([name]) =>
    /^(agent|testing|chunk)\b/.test(name),
  );
  await replaceFolder(
    join(folder, NODE_SDK),
    new Map([...kit, ...(await readTypes(TYPES)), ['package.json', Buffer.from(JSON.stringify(own))]]),
  );
  await mkdir(join(folder, 'node_modules'), { recursive: true });
  await rm(link, { recursive: true, force: true });
  await symlink(join('..', NODE_SDK), link, 'junction');
  if (text && listed === undefined) await writeFile(path, withLink(text));
  return join(folder, NODE_SDK);
}

/** The rest of the file stays as its author wrote it. */
function withLink(manifest: Buffer): string {
  const text = decodeText(manifest, 'package.json');
  const [, indent = '  '] = /^([ \t]+)"/m.exec(text) ?? [];
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(text, ['devDependencies', 'pawl'], LINK, { formattingOptions }));
}

/** These declarations, and those beside them that they import. */
async function readTypes(paths: string[]): Promise<FileTree> {
  const [files, wanted] = [new Map<string, Buffer>(), new Set(paths)];
  for (const path of wanted) {
    const content = await readFile(path);
    files.set(basename(path), content);
    for (const [, name] of content.toString().matchAll(/from '\.\/([\w-]+)\.js'/g))
      wanted.add(join(path, '..', `${name}.d.ts`));
  }
  return files;
}

async function replaceFolder(folder: string, files: FileTree): Promise<void> {
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await writeTree(folder, files);
}
