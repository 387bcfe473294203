/** `lookup` is idempotent and the rest are not. `refund` needs approval. */
export const OPERATIONS = ['lookup', 'charge', 'coupon', 'refund', 'wipe'] as const;
export type Operation = (typeof OPERATIONS)[number];

export const isGranted = (operation: Operation, edition: number): boolean =>
  operation === 'coupon' ? edition % 2 === 0 : operation !== 'wipe';

/** A call that reached the tool server. */
export interface Effect {
  key: string;
  operation: Operation;
  edition: number;
  at: number;
}

/** What a server answered to a dispatch. `key` is both its idempotency key and a param. */
export interface Acknowledgement {
  key: string;
  calls: Operation[];
  id: string;
  versionId: string | null;
  snapshot: string | null;
}

/** What every errand sleeps for, is sent as signals and as callbacks, emits, and is given as a file. */
export const SLEEP_MS = 2000;
export const PAYLOADS = ['first', 'second'];
export const STREAM = ['begun', 'woken', 'signalled', 'answered', 'done'];
export const noteOf = (key: string): string => `the note for ${key}`;

/** What the outside saw of a run that uses every member of the SDK. */
export interface Errand {
  key: string;
  id: string;
  agent: string;
  session: string;
  /** When its dispatch was first sent, and when it was acknowledged. */
  sentAt: number;
  acknowledgedAt: number;
  /** `accepted` is null if no reply came. */
  answers: { text: string; accepted: boolean | null }[];
  /** What a reader got, over however many connections. */
  stream: unknown[];
  /** The content of each file that it attached. */
  attached: string[];
}

/** What an errand says that it saw. */
export interface Report {
  ticket: number;
  turns: string[];
  sleptMs: number;
  signals: unknown[];
  callbacks: unknown[];
  answer: string;
  child: Output | null;
}

export interface Output {
  marker: string;
  results: Record<string, string>;
  report?: Report;
}

/** The one value in a session at the end. The session '' is the agent's own state. */
export interface Memory {
  agent: string;
  session: string;
  value: unknown;
}

/** What the clients and the tool server saw. */
export interface Observed {
  acknowledged: Acknowledgement[];
  effects: Effect[];
  /** By key: when an approval was first sent. */
  approvedAt: Record<string, number>;
  /** By snapshot digest. */
  editions: Record<string, number>;
  /** Those that were not refused. One that got no answer may have happened. */
  rollbacks: { agent: string; number: number }[];
}

export interface StoredRun {
  id: string;
  key: string;
  status: string;
  errorCode: string | null;
  attempt: number;
  versionId: string | null;
  snapshot: string | null;
  parentId: string | null;
  output: Output | null;
  /** The kind of each wait that it had. */
  waits: string[];
  /** The marker in the code that it was bound to, read when its row was inserted. */
  boundMarker: string;
  /** How often its result was written. */
  endings: number;
  journalFault: string | null;
  endedAt: number | null;
  /** The last call that it journaled and that is not idempotent: which process did, and when. */
  lastSideEffect: { sender: string; at: number } | null;
}

/** A change of an agent's pointer, with the version as it stood when that committed. */
export interface Move {
  agent: string;
  number: number | null;
  /** How many versions the agent had. */
  newest: number;
  built: boolean;
}

/** A time in which a process was frozen, or the moment at which it was killed. */
export interface Silence {
  process: string;
  from: number;
  to: number;
}

export interface History extends Observed {
  runs: StoredRun[];
  errands: Errand[];
  memories: Memory[];
  moves: Move[];
  silences: Silence[];
  /** Versions that failed, with the code of their first fault. */
  failedBuilds: { id: string; code: string }[];
  /** Unfinished builds, jobs and turns, processes, scratch folders: anything that should be gone. */
  leftovers: string[];
  crashes: string[];
}

/** Gives what in a history contradicts one claim. */
export type Check = (history: History) => Iterable<string>;

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}
