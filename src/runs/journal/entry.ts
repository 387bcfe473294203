import type { HttpHeaders } from '../../platform/http/index.js';
import type { StoredBlob } from '../../platform/storage/index.js';
import type { RunError } from '../run.entity.js';
import type { WaitStatus } from '../waits/wait.entity.js';
import type { Piece } from './difference.js';
import type { Seen } from './seen.js';

export enum EntryType {
  CALL = 'CALL',
  RESULT = 'RESULT',
  DENIAL = 'DENIAL',
  APPROVAL = 'APPROVAL',
  DECISION = 'DECISION',
  STEP = 'STEP',
}

/** The entries of one call share its number. */
export interface CallRef {
  call: number;
  uses: string;
}

/** Where in a run a call was made. */
export interface CallPlace {
  /** The step that the caller named. */
  step?: string;
  /** For a caller that cannot name one, such as a vendor's SDK: the steps that were open at the time. */
  during?: string[];
}

/** What a replay knows a call by. */
export interface CallFacts extends CallRef, CallPlace {
  /** A digest of the step, the operation, and the arguments or the HTTP request as the agent gave them. */
  key: string;
  /** Of a request that the agent wrote itself: its method, and its path and query below the tool's address. */
  line?: string;
  /** The body of that request, if it is too large for the database. */
  blob?: StoredBlob;
  /** It has a side effect or needs approval, so a replay has to ask for it again. */
  binding?: boolean;
  /** It may be sent again when its outcome is unknown. */
  idempotent?: boolean;
  /** Those of the agent's own that are passed on. They are part of what was asked. */
  headers?: HttpHeaders;
  /** The thread or task that made it, which tells equal calls apart. */
  strand?: string;
  /** A replay met it in place of what was recorded. */
  anew?: boolean;
  /** For an emitted value: the calls whose answers were streaming in at the time. */
  amid?: number[];
  /** For an emitted value: the position from which it replaces those that rested on a lost answer. */
  replacesFrom?: number;
  /** Only in a journal with no clock readings: the key of a model call, with clock times left out. */
  prompt?: { timelessKey: string };
}

export interface DenialFacts extends CallFacts {
  error: RunError;
  /** The lines of YAML that would allow the call. */
  remedy?: string;
}

export interface ResultFacts extends CallRef {
  status?: number;
  headers?: HttpHeaders;
  /** Beside a status, the answer broke off after the agent had been given its start. */
  error?: RunError;
  /** The answer, if it is too large for the database. The entry's own body is then empty. */
  blob?: StoredBlob;
  /** The attempt ended first. What it cost counts, but it is no answer. */
  interrupted?: boolean;
  /** It was interrupted before it could reach its tool, so it is still to be sent. */
  unsent?: boolean;
  costUsd?: number;
  usage?: Record<string, number | undefined>;
  /** The provider reported no usage, so it was worked out from the size of the text. */
  estimated?: boolean;
  /** How many earlier tries, whose workers stopped, `costUsd` includes. */
  lostTries?: number;
  /** In how many places a secret was masked. */
  masked?: number;
  /** The key that answered a question or sent a signal. */
  decidedBy?: string;
  durationMs: number;
}

export interface DecisionFacts extends CallRef {
  approvalId: string;
  status: WaitStatus;
  decidedBy: string | null;
  comment: string | null;
}

/** An entry's body is the answer of a RESULT, the value of a STEP, and otherwise the call's arguments. */
export type Happening = { detail: { seen?: Seen } } & (
  | { type: EntryType.CALL; detail: CallFacts }
  | { type: EntryType.RESULT; detail: ResultFacts }
  | { type: EntryType.DENIAL; detail: DenialFacts }
  | { type: EntryType.APPROVAL; detail: CallFacts & { approvalId: string } }
  | { type: EntryType.DECISION; detail: DecisionFacts }
  | { type: EntryType.STEP; detail: { step: string; raced?: boolean } }
);

export type Entry = Happening & { runId: string; position: number; attempt: number; createdAt: Date };

/** How to make a whole body from the part that an entry holds, and the body of an earlier entry. */
export interface Abridgement {
  /** That entry's position. */
  base: number;
  pieces: Piece[];
  /** Of the whole body. */
  bytes: number;
  digest: string;
}

/** An entry as the chain covers it. A large body stays in the database until it is needed. */
export type ChainedEntry = Entry & {
  mac: string;
  abridgement?: Abridgement | null;
  /** These are of the body as it is stored. */
  bodyDigest: string;
  bodyBytes: number;
  body: Buffer | null;
};
