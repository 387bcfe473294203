import type { HttpClient, HttpHeaders } from '../platform/http/index.js';
import type { ResultFacts } from '../runs/index.js';
import type { RenewToken } from './auth/issuer.js';
import type { Credentials } from './secrets/credentials.js';
import type { Intake } from './tools/intake.js';
import type { Spool, Stretch } from './tools/spool.js';

export type Bill = Pick<ResultFacts, 'costUsd' | 'usage' | 'estimated' | 'lostTries'>;

/** Takes a streamed answer as it comes. Its chunks are always the start of the body that the call ends with. */
export type Relay<Part = Buffer> = (headers: HttpHeaders, chunk: Part, status?: number) => void;

/** Takes a tool's answer to a request that the agent wrote, which may be too large for memory. */
export interface Receiver {
  relay: Relay<Buffer | Stretch>;
  /** It lasts until the agent has had its answer. */
  newSpool(): Spool;
  maxBytes: number;
}

export interface Outlet extends Receiver {
  /** False once the agent has hung up or been stopped. */
  isHeard(): boolean;
  /** For when the agent hangs up of its own accord. */
  onLeft(listener: () => void): void;
}

/** What a tool or a model needs to carry out one permitted call. */
export interface Exchange {
  http: Pick<HttpClient, 'open' | 'dial'>;
  credentials: Credentials;
  renewToken: RenewToken;
  intake: Intake;
  signal: AbortSignal;
  maxBytes: number;
  /** The same in every attempt of the run. */
  idempotencyKey: string;
  /** Throws if the call may no longer be sent. It is asked before each retry. */
  confirm(): Promise<void>;
  /** Within a try that has a time limit, for a wait that is Pawl's own and no part of the tool's time. */
  offTheClock?<T>(wait: Promise<T>): Promise<T>;
  /** Within a try that has a time limit: starts it anew, for an answer that is still coming. */
  noteProgress?(): void;
  relay?: Relay;
  outlet?: Outlet;
  /** A model fills it in, also when the call fails half way. */
  bill: Bill;
}
