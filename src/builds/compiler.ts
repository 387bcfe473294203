import type { BuildJob } from '../packages/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { OpenLayer } from './layers.js';

/** Readies an agent's files for the sandbox, and finds what would break at start. It never runs them. */
export interface Compiler {
  /** The script that starts the compiled agent. */
  readonly entry: string;
  /** Returns the files to add. */
  compile(files: FileTree, layer: OpenLayer | null, job: BuildJob): Promise<FileTree>;
}

export const MAX_FAULTS = 100;
