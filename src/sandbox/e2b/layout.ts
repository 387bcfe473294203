import type { Runtime } from '../../runtimes/index.js';

/** Where Pawl keeps things in one of E2B's machines, outside the jail. */
export const ROOT = '/opt/pawl';

/** Below `ROOT`. A base holds all but the last two. */
export const PLACES = {
  keeper: 'keeper',
  relay: 'relay',
  kit: { PYTHON: 'kit-python', NODE: 'kit-node' } satisfies Record<Runtime, string>,
  etc: 'etc',
  /** What stands in for the template's own packages. */
  cover: { PYTHON: 'site', NODE: 'empty' } satisfies Record<Runtime, string>,
  accounts: 'accounts',
  layer: 'layer',
  code: 'code',
  work: 'work',
} as const;

export const at = (place: string): string => `${ROOT}/${place}`;

/** Whom a guest runs as. It has a machine to itself, so the number can always be the same. */
export const GUEST_UID = 47100;

/** A command that makes a folder of the tar file that was put at its name with `.tar`, for any user to read. */
export const unpack = (folder: string): string =>
  `mkdir -p ${folder}; tar -xmf ${folder}.tar --no-same-owner -C ${folder}; chmod -R a+rX,go-w ${folder}`;
