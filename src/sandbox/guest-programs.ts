import { readdir, readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { transform } from 'esbuild';
import { sha256 } from '../platform/index.js';
import { Runtime } from '../runtimes/index.js';
import { preloadFile, type Preload, type Program } from './sandbox.js';
import { withEsbuild } from './with-esbuild.js';

const known = new Map<string, Program>();

/** One of Pawl's own programs for a sandbox. `folders` are flat folders of this package, which become one. */
export async function readProgram(runtime: Runtime, folders: string[], preload?: Preload): Promise<Program> {
  const program = known.get(folders.join()) ?? (await read(runtime, folders, preload));
  known.set(folders.join(), program);
  return program;
}

/** The SDK and the guest's end of the protocol, with the scripts by which a driver starts them. */
export function readKit(runtime: Runtime, driversFolder: string): Promise<Program> {
  const folders = [import.meta.dirname, driversFolder].map((each) =>
    join(each, 'guest', runtime.toLowerCase()),
  );
  return readProgram(runtime, folders);
}

async function read(runtime: Runtime, folders: string[], preload?: Preload): Promise<Program> {
  const paths: string[] = [];
  for (const folder of folders) paths.push(...(await readdir(folder)).map((name) => join(folder, name)));
  const files =
    runtime === Runtime.PYTHON ? await readPython(paths) : await withEsbuild(() => readNode(paths));
  if (preload) files.set(...preloadFile(preload));
  return { digest: sha256([...files].flat().join('\0')), files };
}

async function readPython(paths: string[]): Promise<Map<string, Buffer>> {
  const sources = paths.filter((path) => path.endsWith('.py'));
  return new Map(
    await Promise.all(sources.map(async (path) => [parse(path).base, await readFile(path)] as const)),
  );
}

/** The source is TypeScript in a checkout and JavaScript in the built package. */
async function readNode(paths: string[]): Promise<Map<string, Buffer>> {
  const files = new Map([['package.json', Buffer.from('{"type":"module"}')]]);
  for (const path of paths.filter((each) => /\/[\w-]+\.[jt]s$/.test(each))) {
    const { code } = await transform(await readFile(path), { loader: 'ts' });
    // What a file imports from another of the folders will lie beside it.
    files.set(`${parse(path).name}.js`, Buffer.from(code.replaceAll(/"\.\.\/[\w./]+\//g, '"./')));
  }
  return files;
}
