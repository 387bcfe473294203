import type { RunRow } from '../runs/index.js';

/** One worker's go at a run. */
export interface Attempt {
  run: RunRow;
  /** Fires when the run is cancelled or taken over, or the worker is stopping. */
  signal: AbortSignal;
  log: (output: Buffer | string) => void;
}
