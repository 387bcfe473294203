import { MIB } from '../../platform/index.js';
import { GUEST, type SandboxSpec } from '../sandbox.js';

const SHARED_MEMORY_SHARE = 8;

/** A spec whose parts have become folders of this machine. */
export interface Contents extends Omit<SandboxSpec, 'code' | 'layer' | 'work'> {
  code: string;
  /** The room that a copy of the code takes. */
  codeBytes: number;
  layer: string | null;
  /** Where the layer goes, when it is the folder of a single package. */
  layerAt?: string;
  work?: string;
  /** The folder of a Node image's bundled packages. */
  bundle?: string;
}

/** Each folder that a guest may write into, and its size in bytes. */
export function scratchFolders({
  resources,
  codeBytes,
}: Pick<Contents, 'resources' | 'codeBytes'>): Record<string, number> {
  const bytes = resources.scratchMib * MIB;
  return { [GUEST.code]: bytes + codeBytes, '/tmp': bytes, '/dev/shm': bytes / SHARED_MEMORY_SHARE };
}
