import { v7 as uuid } from 'uuid';
import type { BuildJob } from '../packages/index.js';
import type { FileTree } from '../platform/storage/index.js';
import { ENTRYPOINT, type Lock, type Runtime } from '../runtimes/index.js';

/** All that an image is made from. */
export interface Source {
  runtime: Runtime;
  files: FileTree;
  /** The paths of those that have their executable bit set. */
  executables?: string[];
  lock: Lock | null;
  /** The file that runs as the agent. */
  entrypoint: string;
  /** Whether tsconfig.json, package.json and pyproject.toml have a say in how the code is compiled. */
  readsProject: boolean;
}

/** A version whose PARAMS and requirements have passed. */
export interface CheckedVersion extends Source {
  id: string;
  /** 0 for code that is no version of its own, such as a single file. */
  number: number;
  /** True when the code was accepted earlier, and a run or a rollback now lacks its image. */
  rebuild?: boolean;
}

/** Code that is no version of its own. */
export function singleFile(runtime: Runtime, files: FileTree, lock: Lock | null): CheckedVersion {
  return {
    id: uuid(),
    number: 0,
    runtime,
    files,
    lock,
    entrypoint: ENTRYPOINT[runtime],
    readsProject: false,
  };
}

export abstract class Builder {
  /** Returns the image's name. A `DomainError` says what the author has to mend. */
  abstract build(version: CheckedVersion, job: BuildJob): Promise<string>;
}
