// What `pawl run --local` and the server say to each other, beside the guest's channel.
import type { Performance } from '../gateway/index.js';
import type { Fault } from '../platform/index.js';
import type { Runtime } from '../runtimes/index.js';
import type { Network } from '../sandbox/index.js';

export const LOCAL_PATHS = { run: '/local/run', replay: '/local/replay' } as const;

export interface WorkingCopy {
  runtime: Runtime;
  /** The script that a launch names. */
  entry: string;
}

/** The first message at `LOCAL_PATHS.run`. */
export interface RunRequest extends WorkingCopy {
  environment?: string;
  agent: string;
  /** The file that declares PARAMS. */
  entrypoint: { path: string; text: string };
  params?: unknown;
  session?: string;
}

/** The first message at `LOCAL_PATHS.replay`. */
export interface ReplayRequest extends WorkingCopy {
  runId: string;
  /** Python's files, or Node's compiled script. The recorded clock readings are found again by comparing them. */
  scripts: Record<string, string>;
}

/** What a sandbox would have been prepared with. */
export interface Surroundings {
  network: Network;
  variables: Record<string, string>;
  /** The ids of the files among the params. */
  fileIds: string[];
}

export type Replayed = Pick<Performance, 'ending' | 'stop' | 'nearest' | 'leftOut' | 'answers'> & {
  /** How it compares with the recorded run, in a sentence. */
  comparison: string;
};

export type Notice =
  | { type: 'started'; runId: string }
  /** A guest is wanted at the far end of this channel. */
  | ({ type: 'launch'; channel: number } & Surroundings)
  /** Its process was stopped at an approval, and is started again once that is decided. */
  | { type: 'suspended' }
  | { type: 'ended'; replayed?: Replayed }
  | { type: 'refused'; faults: readonly Fault[] };
