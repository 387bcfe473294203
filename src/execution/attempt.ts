import type { ClaimedRun } from '../runs/index.js';

/** One worker's go at a run. */
export interface Attempt {
  run: ClaimedRun;
  /** Fires when the run is cancelled or taken over, or the worker is stopping. */
  signal: AbortSignal;
  log: (output: Buffer | string) => void;
}
