/** A kind of event. A lower module publishes it, and higher ones subscribe without its knowing them. */
export class Topic<Event extends object> {
  readonly event?: Event;

  constructor(readonly name: string) {}
}

/** A set of worker slots. Work in one lane never waits for another's. */
export interface Lane {
  name: string;
  slots: number;
  /** Its slots are only a cap. Below that, it takes what the machine has room for. */
  isGoverned?: boolean;
}

/** The flag of a job that a governed lane takes only with room to spare. */
export const roomIn = ({ name }: Lane): string => `room:${name}`;

/** For short jobs that only touch the database or send a request. */
export const CHORES: Lane = { name: 'chores', slots: 4 };

/** Whose limits a job counts against. */
export interface Share {
  tenant: string;
  owner: string;
  /** Work that was accepted earlier is never refused. If it is `resumed`, it also goes ahead of what has not begun. */
  standing?: 'accepted' | 'resumed';
}

/** Lets another job have this one's slot while it waits for `work`. It keeps its turn, and gets the next free slot. */
export type WithoutSlot = <T>(work: Promise<T>) => Promise<T>;

export interface Subscriber<Event> {
  /** Stored with each job, so it has to stay the same across releases. */
  task: string;
  lane: Lane;
  /** Leaves out the events that need no job. */
  wants?(event: Event): boolean;
  /** Makes the job wait for its turn, and not for `runAt`. It takes a lock, so publish such an event last in its transaction. */
  share?(event: Event): Share;
  /** May run more than once. `stopping` fires when the worker has to hand the job back, or has lost it. */
  handle(event: Event, stopping: AbortSignal, jobId: string, withoutSlot: WithoutSlot): Promise<void>;
  /** Takes the place of `handle` once `maxTries` have failed or died, to leave nothing unfinished. */
  giveUp?(event: Event, jobId: string): Promise<void>;
  maxTries?: number;
  /** What a worker must have for it, in the terms of `Fitness`. It is asked only of a worker that lacks something. */
  needs?(event: Event): Promise<string[]>;
  /** Called before the job is handed back for the lack of one of those, or of a turn, so that the wait can be shown. */
  leave?(event: Event, jobId: string, cause: string): Promise<void>;
}
