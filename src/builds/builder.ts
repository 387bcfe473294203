import type { BuildJob } from '../packages/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Lock, Runtime } from '../runtimes/index.js';

/** All that an image is made from. */
export interface Source {
  runtime: Runtime;
  files: FileTree;
  lock: Lock | null;
}

/** A version whose PARAMS and requirements have passed. */
export interface CheckedVersion extends Source {
  id: string;
  /** 0 for code that is no version of its own, such as a single file. */
  number: number;
  /** True when the code was accepted earlier, and a run or a rollback now lacks its image. */
  rebuild?: boolean;
}

export abstract class Builder {
  /** Returns the image's name. A `DomainError` says what the author has to mend. */
  abstract build(version: CheckedVersion, job: BuildJob): Promise<string>;
}
