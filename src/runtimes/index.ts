import { registerEnumType } from '@nestjs/graphql';

export * from './entrypoint.js';
export * from './files.js';
export * from './manifests.js';
export * from './node-project.js';
export * from './python-project.js';

export enum Runtime {
  PYTHON = 'PYTHON',
  NODE = 'NODE',
}
registerEnumType(Runtime, { name: 'Runtime', description: 'The language that an agent is written in.' });

export interface LockedPackage {
  name: string;
  version: string;
  /** The SHA-256 of its file in the mirror. */
  digest: string;
}

/** What a version's requirements resolved to. */
export interface Lock {
  /** Equal for requirements that differ only in comments, order or spacing. */
  requirementsDigest: string;
  /** The interpreter that the files were chosen for. */
  identity: string;
  packages: LockedPackage[];
  /** Where npm places each package: its package-lock.json. */
  layout?: string;
}
