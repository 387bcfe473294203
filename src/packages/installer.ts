import type { Fault, Place } from '../platform/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Lock } from '../runtimes/index.js';
import type { BuildJob } from './build-sandbox.js';
import type { DownloadJob } from './download.js';
import type { Mirror } from './mirror.js';
import type { RequirementLimits } from './requirement-limits.js';

/** One line of a requirements file, or one dependency of a package.json. */
export interface Declaration {
  text: string;
  /** When there are any, the chosen file must have one of these SHA-256 digests. */
  hashes: string[];
  place: Place;
}

export interface Requirement extends Declaration {
  /** The package's real, normalised name. */
  name: string;
  range: string;
  /** The requirement as `pawl packages allow` takes it. */
  spec: string;
}

export interface Read<T> {
  items: T[];
  faults: Fault[];
}

export interface Release {
  name: string;
  version: string;
}

/** What the author's own tool resolved the requirements to. */
export interface LockFile {
  file: string;
  /** `path` is where npm placed it. */
  packages: (Release & { path?: string })[];
}

/** What a project's files ask for. */
export interface Declared extends Read<Declaration> {
  warnings?: Fault[];
  lockFile?: LockFile;
  /** Requirements that hold only if something else asks for their package. */
  constraints?: string[];
  /** The versions of the interpreter that it is written for. */
  interpreter?: { range: string; file: string };
}

export interface Download {
  name: string;
  version: string;
  file: string;
  digest: string;
  manifest: object;
  unpackedBytes: number;
}

/** Stores a file or a packed folder, and gives its digest. */
export type Keep = (content: AsyncIterable<Buffer>) => Promise<string>;

/** All that differs between pip and npm. */
export abstract class Installer {
  abstract normalizeName(name: string): string;
  abstract satisfies(version: string, range: string): boolean;
  /** The text of a requirements file that asks for these specs. */
  abstract writeRequirements(specs: string[]): string;
  /** Whether the interpreter that a sandbox names may be in this range. */
  abstract suits(identity: string, range: string): boolean;
  /** Reads whichever of a project's files list its packages. Quick, since it runs on every save. */
  abstract declarations(files: FileTree, limits: RequirementLimits, entrypoint?: string): Declared;
  /** Leaves out what does not apply to the sandbox. */
  abstract requirements(declarations: Declaration[], job: BuildJob): Promise<Read<Requirement>>;
  /** Fetches the packages and their closure from outside, running none of their code. */
  abstract download(requirements: Requirement[], keep: Keep, job: DownloadJob): Promise<Download[]>;
  /** Takes the lock file's versions where it can, and otherwise the highest. */
  abstract resolve(
    requirements: Requirement[],
    mirror: Mirror,
    job: BuildJob,
    declared: Declared,
  ): Promise<Pick<Lock, 'packages' | 'layout'>>;
  /** Installs the packages, and gives the digest of the layer that they make. */
  abstract install(lock: Lock, mirror: Mirror, keep: Keep, job: BuildJob): Promise<string>;
}
