import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { BuildSandbox, type BuildJob } from '../../packages/index.js';
import { throwFaults, type Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { ENTRYPOINT, Runtime, SOURCE_FILE } from '../../runtimes/index.js';
import { preloadFile, readProgram, type Preload } from '../../sandbox/index.js';
import { MAX_FAULTS, type Compiler } from '../compiler.js';
import type { OpenLayer } from '../layers.js';

interface Compiled {
  faults: Fault[];
  /** Each bytecode file's path, and its bytes in base64. */
  bytecode: Record<string, string>;
  imports: string[];
}

/** The compiler's own sandboxes are kept warm too, which is most of what makes an edit go live quickly. */
const COMPILER: Preload = { entry: '_pawl_compile.py', imports: ['import _ast, binascii, importlib.util'] };

/** Python's own parser is the authority on its syntax, so the work is done in a sandbox. */
@Injectable()
export class PythonCompiler implements Compiler {
  readonly entry = ENTRYPOINT.PYTHON;

  constructor(private readonly sandbox: BuildSandbox) {}

  async compile(files: FileTree, layer: OpenLayer | null, job: BuildJob): Promise<FileTree> {
    const runtime = Runtime.PYTHON;
    const code = await readProgram(runtime, [join(import.meta.dirname, 'guest')], COMPILER);
    const sources = [...files].filter(([path]) => SOURCE_FILE.PYTHON.test(path));
    const params = {
      entry: this.entry,
      paths: [...files.keys()],
      sources: Object.fromEntries(sources.map(([path, content]) => [path, content.toString()])),
    };
    const compiled = await this.sandbox.run<Compiled>(
      { runtime, code, layer: layer?.archive ?? null, params, entry: COMPILER.entry },
      job,
    );
    throwFaults(compiled.faults.slice(0, MAX_FAULTS));
    return new Map([
      ...Object.entries(compiled.bytecode).map(
        ([path, bytes]) => [path, Buffer.from(bytes, 'base64')] as const,
      ),
      preloadFile({ entry: this.entry, imports: compiled.imports }),
    ]);
  }
}
