import { join } from 'node:path';
import { Runtime } from '../../runtimes/index.js';
import { readKit, readProgram } from '../guest-programs.js';
import type { Program } from '../sandbox.js';
import type { Address } from './addresses.js';
import type { Launcher } from './relay.js';

/** What the relay's program is told. */
export type RelayPlan = Launcher & { addresses: Address[] };

/** Its script is `relay.js`, which Node runs whatever the agent's language is. */
export const readRelay = (): Promise<Program> =>
  readProgram(Runtime.NODE, [join(import.meta.dirname, 'guest', 'relay')]);

/** The SDK, with the launcher that a relay starts. */
export const readRelayedKit = (runtime: Runtime): Promise<Program> => readKit(runtime, import.meta.dirname);

/** In that kit. Given `--copy`, it first fills the working folder with a copy of `GUEST.originalCode`. */
export const LAUNCHER = { PYTHON: 'start.py', NODE: 'start.js' } satisfies Record<Runtime, string>;
