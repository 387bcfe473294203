import type { JsonObject } from '../../platform/index.js';
import type { Hydrated } from '../../projects/index.js';
import type { ClaimedRun, Ending, RunError } from '../../runs/index.js';

/** Holds what a rehearsal may spend on models. */
export interface Purse {
  /** Makes the call, which gives what it has cost. False if the cap has no room for its ceiling, and no call is made. */
  spend(ceilingUsd: number, call: () => Promise<number>): Promise<boolean>;
}

/** One run that has ended, to be played again by other code. */
export interface Part {
  /** The recorded run, with the version that is to play it and the params as that version takes them. */
  run: ClaimedRun;
  snapshot: Hydrated | null;
  /** Where the code's places were in the version that was recorded. The guest names its tracks by those. */
  shifts: JsonObject;
  /** Whether the timers that fired in the recording fire as soon as the guest is at rest. */
  hurries: boolean;
  /** A debugger may hold it, so it has no time limit. */
  isLocal?: boolean;
  /** With one, new prompts go to the real model. */
  purse?: Purse;
  /** Asked while the guest goes round with no call. True ends it as a failure. */
  isLooping?: (busyMs: number) => Promise<boolean>;
  signal: AbortSignal;
  log: (output: Buffer | string) => void;
}

export interface ShownCall {
  uses: string;
  /** As JSON, or the start of that. */
  arguments: string;
}

/** A call that the journal has no answer to. */
export interface Stop extends ShownCall {
  isSideEffect: boolean;
  /** Why a live model was not asked. */
  refusal?: string;
}

/** What came of a part. */
export interface Performance {
  /** When it was stopped at a call, there is none. */
  ending?: Ending;
  stop?: Stop;
  /** How many recorded answers it was given. */
  answers: number;
  /** It was stopped only after it had been given every answer that the journal has. */
  isPastTheEnd: boolean;
  /** The first of the recorded side effects that it did not ask for. */
  leftOut: ShownCall[];
  /** The recorded call that comes closest to the one at which it was stopped. */
  nearest?: ShownCall;
  /** Its calls that the snapshot would deny, and that were not denied then. */
  denials: (RunError & { uses: string })[];
  liveCalls: number;
  /** What its model calls cost, the recorded ones at their recorded price. */
  costUsd: number;
  /** By how much its timers were brought forward, in all. */
  skippedMs: number;
  hasLooped: boolean;
}

const MAX_SHOWN_LENGTH = 8000;

export const showCall = (uses: string, json: Buffer | string): ShownCall => ({
  uses,
  arguments: json.toString().slice(0, MAX_SHOWN_LENGTH),
});
