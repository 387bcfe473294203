import type { Json } from '../../platform/index.js';
import { RunStatus, type RunError } from '../run.entity.js';

export type FinalEnding =
  /** `staleFrom` is the position from which its stream holds only the words of a lost answer. */
  | { status: RunStatus.SUCCEEDED; output: Json; staleFrom?: number }
  | { status: RunStatus.FAILED; error: RunError }
  | { status: RunStatus.CANCELLED };

/** How an attempt ends. One that is suspended names the calls that were waiting. */
export type Ending = FinalEnding | { status: RunStatus.SUSPENDED; calls: readonly number[] };

export const failed = (code: string, message: string): FinalEnding => ({
  status: RunStatus.FAILED,
  error: { code, message },
});
