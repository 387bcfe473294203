import { readdir, readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { build } from 'esbuild';
import { sha256 } from '../platform/index.js';
import { Runtime } from '../runtimes/index.js';
import { preloadFile, type Preload, type Program } from './sandbox.js';
import { withEsbuild } from './with-esbuild.js';

const NODE_SCRIPT = /\/[\w-]+\.[jt]s$/;
/** Of the kit that every driver shares, only the SDK, the packages and `npx` are reached by name. */
const NODE_PART = /\/sandbox\/guest\/node\/(?!agent\.|packages\.|npx\.)/;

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

/**
 * Each module that Node loads costs a start half a millisecond, so they are joined into the scripts that are started or
 * imported by name, and the chunks that those share. The source is TypeScript in a checkout and JavaScript once built.
 */
async function readNode(paths: string[]): Promise<Map<string, Buffer>> {
  const { outputFiles } = await build({
    entryPoints: paths.filter((path) => NODE_SCRIPT.test(path) && !NODE_PART.test(path)),
    entryNames: '[name]',
    outdir: '/',
    write: false,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    // A journal names random streams after the functions that draw from them.
    keepNames: true,
    // It also drops the comments that hold this machine's paths.
    minifyWhitespace: true,
    lineLimit: 120,
  });
  const scripts = outputFiles.map(({ path, contents }) => [parse(path).base, Buffer.from(contents)] as const);
  return new Map([
    ['package.json', Buffer.from('{"type":"module","exports":{"./agent":"./agent.js"}}')],
    ...scripts,
  ]);
}
