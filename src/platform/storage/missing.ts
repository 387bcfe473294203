import { hasCode } from '../errors.js';

/** Null in place of the error for a file, or a process under /proc, that is not there. */
export function unlessMissing<T>(reading: Promise<T>): Promise<T | null> {
  return reading.catch((error: unknown) => {
    if (hasCode(error, 'ENOENT', 'ESRCH')) return null;
    throw error;
  });
}
