import { stop, type BuildFailure } from 'esbuild';
import { DomainError, messageOf } from '../platform/index.js';

const SERVICE_DIED = /^(\w+ failed with 1 error:\nerror: )?The service (was stopped|is no longer running)/;

let restarts = 0;
let retries: Promise<unknown> = Promise.resolve();

/** Whether esbuild refused the source, as opposed to failing itself. */
export const isBuildFailure = (error: unknown): error is BuildFailure =>
  !SERVICE_DIED.test(messageOf(error)) && typeof error === 'object' && error !== null && 'errors' in error;

/**
 * All of this server's calls share one esbuild process, which deeply nested source can crash.
 * The work that it took down is tried again, one piece at a time, so that only the cause fails.
 */
export function withEsbuild<T>(work: () => Promise<T>): Promise<T> {
  return attempt(work, () => {
    const retry = retries.then(() =>
      attempt(work, () => {
        throw new DomainError(
          'LIMIT_EXCEEDED',
          'The source crashed the compiler. It may be nested too deeply.',
        );
      }),
    );
    retries = retry.catch(() => undefined);
    return retry;
  });
}

async function attempt<T>(work: () => Promise<T>, afterCrash: () => Promise<T>): Promise<T> {
  const before = restarts;
  try {
    return await work();
  } catch (error) {
    if (!SERVICE_DIED.test(messageOf(error))) throw error;
    if (restarts === before) {
      restarts++;
      await stop();
    }
    return afterCrash();
  }
}
