import { execFile } from 'node:child_process';
import { readdir, readFile } from 'node:fs/promises';
import { join, parse } from 'node:path';
import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import { transform } from 'esbuild';
import { FolderCache, sha256, writeTree, type FileTree } from '../platform/index.js';
import { Runtime } from '../runtimes/index.js';
import { Interpreters } from './bubblewrap/interpreters.js';
import { preloadFile, type Preload } from './sandbox.js';
import { withEsbuild } from './with-esbuild.js';

/** Python's bytecode is written with the umask, and must be readable by the sandbox's user. */
const COMPILE_PYTHON = `
import compileall, os, py_compile, sys
os.umask(0o022)
sys.exit(not compileall.compile_dir(".", ddir=sys.argv[1], quiet=1, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH))`;

interface Source {
  key: string;
  files: FileTree;
}

/** Pawl's own programs that run inside sandboxes, compiled into folders that a sandbox can mount. */
@Injectable()
export class GuestPrograms {
  private readonly sources = new Map<string, Source>();

  constructor(
    private readonly cache: FolderCache,
    private readonly interpreters: Interpreters,
  ) {}

  /** `folder` is a flat folder of this package, and `mountedAt` is where the guest will see the result. */
  async compile(runtime: Runtime, folder: string, mountedAt: string, preload?: Preload): Promise<string> {
    const source = this.sources.get(folder) ?? (await this.read(runtime, folder, mountedAt, preload));
    this.sources.set(folder, source);
    // The cache is asked each time, since it may have been emptied.
    return this.cache.ensure(source.key, async (draft) => {
      await writeTree(draft, source.files);
      if (runtime !== Runtime.PYTHON) return;
      const { executable } = await this.interpreters.get(runtime);
      await promisify(execFile)(executable, ['-I', '-S', '-c', COMPILE_PYTHON, mountedAt], { cwd: draft });
    });
  }

  private async read(
    runtime: Runtime,
    folder: string,
    mountedAt: string,
    preload?: Preload,
  ): Promise<Source> {
    const { identity } = await this.interpreters.get(runtime);
    const files =
      runtime === Runtime.PYTHON ? await readPython(folder) : await withEsbuild(() => readNode(folder));
    if (preload) files.set(...preloadFile(preload));
    return { key: `guest-${sha256([identity, mountedAt, ...[...files].flat()].join('\0'))}`, files };
  }
}

async function readPython(source: string): Promise<Map<string, Buffer>> {
  const names = (await readdir(source)).filter((name) => name.endsWith('.py'));
  return new Map(
    await Promise.all(names.map(async (name) => [name, await readFile(join(source, name))] as const)),
  );
}

/** The source is TypeScript in a checkout and JavaScript in the built package. */
async function readNode(source: string): Promise<Map<string, Buffer>> {
  const files = new Map([['package.json', Buffer.from('{"type":"module"}')]]);
  for (const name of await readdir(source)) {
    if (!/^[\w-]+\.[jt]s$/.test(name)) continue;
    const { code } = await transform(await readFile(join(source, name)), { loader: 'ts' });
    files.set(`${parse(name).name}.js`, Buffer.from(code));
  }
  return files;
}
