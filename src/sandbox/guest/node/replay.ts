// Makes this process one that a later attempt can repeat, and that repeats the earlier ones.
import { builtin, type Opening } from './channel.js';
import { patchClients } from './clients.js';
import { patchClocks, resumeClocks } from './clocks.js';
import { patchEntropy } from './entropy.js';
import { patchLocalWork } from './local-work.js';
import { shifts } from './places.js';
import { beginTape, watchSockets } from './tape.js';
import { patchTimers } from './timers.js';

/** This has to come before any package, since those keep the functions that they find. */
export function patchProcess(): void {
  watchSockets();
  patchClients();
  patchClocks();
  patchEntropy();
  patchTimers();
  patchLocalWork();
  builtin('node:module').syncBuiltinESMExports();
}

export function beginReplay(opening: Opening): void {
  Object.assign(shifts, opening.shifts);
  resumeClocks(opening);
  beginTape(opening);
}
