import type { BuildJob } from '../packages/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Source } from './builder.js';
import type { OpenLayer } from './layers.js';

/** Readies an agent's files for the sandbox, and finds what would break at start. It never runs them. */
export interface Compiler {
  /** Returns the files to add. Their `Preload` names the script that starts the compiled agent. */
  compile(source: Source, layer: OpenLayer | null, job: BuildJob): Promise<FileTree>;
}

export const MAX_FAULTS = 100;
