import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { BuildSandbox, type BuildJob } from '../../packages/index.js';
import { throwFaults, type Fault } from '../../platform/index.js';
import type { FileTree } from '../../platform/storage/index.js';
import { Runtime, SOURCE_FILE } from '../../runtimes/index.js';
import { preloadFile, readProgram, type Preload } from '../../sandbox/index.js';
import type { Source } from '../builder.js';
import { MAX_FAULTS, type Compiler } from '../compiler.js';
import type { OpenLayer } from '../layers.js';
import { NO_PROJECT, projectFiles, readProject, type Start } from './project.js';

interface Compiled {
  faults: Fault[];
  warnings: Fault[];
  start: Start;
  /** Each bytecode file's path, and its bytes in base64. */
  bytecode: Record<string, string>;
  imports: string[];
}

/** The compiler's own sandboxes are kept warm too, which is most of what makes an edit go live quickly. */
const COMPILER: Preload = { entry: '_pawl_compile.py', imports: ['import _ast, binascii, importlib.util'] };

/** Python's own parser is the authority on its syntax, so the work is done in a sandbox. */
@Injectable()
export class PythonCompiler implements Compiler {
  constructor(private readonly sandbox: BuildSandbox) {}

  async compile(source: Source, layer: OpenLayer | null, job: BuildJob): Promise<FileTree> {
    const { files, entrypoint: entry } = source;
    const project = source.readsProject ? readProject(files, entry) : NO_PROJECT;
    const runtime = Runtime.PYTHON;
    const code = await readProgram(runtime, [join(import.meta.dirname, 'guest')], COMPILER);
    const sources = [...files].filter(([path]) => SOURCE_FILE.PYTHON.test(path));
    const params = {
      entry,
      roots: project.roots,
      functions: project.functions,
      paths: [...files.keys()],
      sources: Object.fromEntries(sources.map(([path, content]) => [path, content.toString()])),
    };
    const compiled = await this.sandbox.run<Compiled>(
      { runtime, code, layer: layer?.archive ?? null, params, entry: COMPILER.entry },
      job,
    );
    throwFaults(compiled.faults.slice(0, MAX_FAULTS));
    for (const warning of compiled.warnings) job.warn?.(warning);
    return new Map([
      ...projectFiles(project, compiled.start),
      ...Object.entries(compiled.bytecode).map(
        ([path, bytes]) => [path, Buffer.from(bytes, 'base64')] as const,
      ),
      preloadFile({ entry, imports: compiled.imports }),
    ]);
  }
}
