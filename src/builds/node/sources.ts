import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { SideProcesses } from '../../platform/index.js';
import { SOURCE_FILE } from '../../runtimes/index.js';
import type { NodeProject } from './project.js';
import type { SourceTasks } from './rewriting/side-main.js';

const SECONDS = 120;
const MAY_NEED_REWRITING =
  /\b(import|require)\s*\((?!\s*(['"])[^'"\n]*\2\s*[,)])|\brequire\.(main|resolve)\b|\bmodule\.parent\b|\bimport\.meta\.main\b/;
const MAY_HAVE_DECORATORS = /(?<![\w'"`/*]|\* )@[\w$(]/;
const SPECIFIER = /\b(?:from|import)\s*['"]([^'"\n]+)['"]/g;

export const isCode = (path: string): boolean => SOURCE_FILE.NODE.test(path) && !/\.d\.[cm]?ts$/.test(path);

/** Does to source what esbuild cannot. That takes other parsers, so it is done outside the server, and only if need be. */
@Injectable()
export class Sources implements OnApplicationShutdown {
  private readonly processes = new SideProcesses<SourceTasks>(import.meta.filename, 'rewriting/side-main');

  /** The files that have to change before they are bundled, with their new text. */
  async rewrite(project: NodeProject): Promise<Map<string, string>> {
    if (!project.isRead) return new Map();
    const texts = new Map(
      [...project.files]
        .filter(([path]) => SOURCE_FILE.NODE.test(path))
        .map(([path, content]) => [path, content.toString()]),
    );
    const limit = {
      seconds: SECONDS,
      explain: (words: string) => `The source is too large or too deeply nested to be compiled in ${words}.`,
    };
    const dynamic = new Map(
      [...texts].filter(([path, text]) => isCode(path) && MAY_NEED_REWRITING.test(text)),
    );
    const rewritten =
      dynamic.size > 0
        ? await this.processes.run('rewriteModuleCalls', [dynamic, project.site.code], limit)
        : new Map<string, string>();

    const { experimentalDecorators, emitDecoratorMetadata } = project.options;
    if (!experimentalDecorators || !emitDecoratorMetadata) return rewritten;
    const decorated = [...texts].filter(
      ([path, text]) => isCode(path) && /\.[cm]?tsx?$/.test(path) && MAY_HAVE_DECORATORS.test(text),
    );
    if (decorated.length === 0) return rewritten;
    const program = {
      texts: new Map([...texts, ...rewritten]),
      links: new Map([...texts].map(([path, text]) => [path, linksOf(project, path, text)])),
      decorated: decorated.map(([path]) => path),
      options: project.tsconfigRaw.compilerOptions ?? {},
      strictNullChecks: (project.options.strictNullChecks ?? project.options.strict) === true,
    };
    return new Map([...rewritten, ...(await this.processes.run('emitDecoratorMetadata', [program], limit))]);
  }

  onApplicationShutdown(): void {
    this.processes.close();
  }
}

/** The agent's own files that a file imports, by the names that it has for them. */
function linksOf(project: NodeProject, path: string, text: string): Map<string, string | undefined> {
  return new Map(
    [...text.matchAll(SPECIFIER)].map(([, name = '']) => [name, project.resolve(name, path, false).file]),
  );
}
