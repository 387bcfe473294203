import { setTimeout as delay } from 'node:timers/promises';

const FIRST_PAUSE_MS = 50;
const MAX_PAUSE_MS = 500;

/** No connection; no disk, memory or connection left; stopping or starting; closed; read-only, as a former primary is. */
const STATES = /^(08...|53...|57P0[123]|55000|25006|25P03)$/;
/** `pg` gives these no code. */
const MESSAGES = /^(Connection terminated|Client has encountered a connection error)/;

const partsOf = (error: unknown): Partial<NodeJS.ErrnoException> => error ?? {};

/** For an error from anywhere: whether the database could not be used, so that the same work may succeed later. */
export function isOutage(error: unknown): boolean {
  const { code = '', syscall = '', message = '' } = partsOf(error);
  const unreachable = code === 'ECONNREFUSED' || syscall === 'connect' || syscall === 'getaddrinfo';
  return unreachable || STATES.test(code) || MESSAGES.test(message);
}

/** The same for an error from a statement, where any broken socket is the database's. It may have taken effect. */
export function isLostStatement(error: unknown): boolean {
  return isOutage(error) || partsOf(error).syscall !== undefined;
}

/** Does `work`, which has to be safe to repeat, until the database is there for it or the signal has fired. */
export async function outlastOutage<T>(
  work: () => Promise<T>,
  signal?: AbortSignal,
  mayPass = isLostStatement,
): Promise<T> {
  for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(2 * pauseMs, MAX_PAUSE_MS)) {
    try {
      return await work();
    } catch (error) {
      if (!mayPass(error)) throw error;
      await delay(pauseMs);
      if (signal?.aborted) throw error;
    }
  }
}
