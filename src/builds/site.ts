import { GUEST } from '../sandbox/index.js';

/** Where compiled code will find things when it runs. */
export interface Site {
  /** The agent's own files. */
  code: string;
  /** What was compiled of them. */
  build: string;
  /** The SDK. */
  kit: string;
}

export const IN_A_SANDBOX: Site = { code: GUEST.code, build: GUEST.code, kit: GUEST.kit };

/** A path as a string in JavaScript. */
export const quoted = (path: string): string => `'${path.replace(/['\\]/g, '\\$&')}'`;
