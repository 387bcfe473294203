import type { BuildJob } from '../packages/index.js';
import type { FileTree } from '../platform/index.js';

/** Readies an agent's files for the sandbox, and finds what would break at start. It never runs them. */
export interface Compiler {
  /** The script that starts the compiled agent. */
  readonly entry: string;
  /** Returns the files to add. `layer` is the folder of the installed packages. */
  compile(files: FileTree, layer: string | null, job: BuildJob): Promise<FileTree>;
}

export const MAX_FAULTS = 100;
