import { setTimeout as delay } from 'node:timers/promises';
import pg from 'pg';
import { QueryFailedError } from 'typeorm';

const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 500;

/** No connection; no disk, memory or connection left; stopping or starting; closed; read-only, as a former primary is. */
const STATES = /^(08...|53...|57P0[123]|55000|25006|25P03)$/;
/** `pg` gives these no code. */
const MESSAGES = /^(Connection terminated|Client has encountered a connection error)/;

/** A socket's error does not say whose socket it was. */
const ofOwnSockets = new WeakSet<object>();

function note(error: NodeJS.ErrnoException | null): void {
  // A name with several addresses fails with one error for each.
  if (error?.syscall || error instanceof AggregateError) ofOwnSockets.add(error);
}

/** The client for every pool, so that `isOutage` knows a broken connection to the database from any other. */
export class WatchedClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config);
    this.on('error', note);
  }

  override connect(): Promise<pg.Client>;
  override connect(callback: (error: Error) => void): void;
  override connect(callback?: (error: Error) => void): Promise<pg.Client> | void {
    if (!callback) return super.connect();
    super.connect((error: Error) => {
      note(error);
      callback(error);
    });
  }
}

/** Whether the database could not be used, so that the same work may succeed later. It may have taken effect. */
export function isOutage(error: unknown): boolean {
  if (error instanceof QueryFailedError) return isOutage(error.driverError);
  if (!(error instanceof Error)) return false;
  const { code = '' } = error as NodeJS.ErrnoException;
  return ofOwnSockets.has(error) || STATES.test(code) || MESSAGES.test(error.message);
}

/** Does `work`, which has to be safe to repeat, until the database is there for it or the signal has fired. */
export async function outlastOutage<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!isOutage(error)) throw error;
      await delay(pauseMs);
      if (signal?.aborted) throw error;
    }
  }
}
