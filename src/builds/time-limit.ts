import { DomainError, unlessAborted } from '../platform/index.js';

/** Gives up on a build when its controller aborts or its time is over, even if the builder ignores that. */
export function withinTimeLimit<T>(
  seconds: number,
  controller: AbortController,
  build: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const giveUp = (): void =>
    controller.abort(new DomainError('BUILD_TIMEOUT', `The build ran past its limit of ${seconds} s.`));
  const deadline = setTimeout(giveUp, seconds * 1000).unref();
  return unlessAborted(controller.signal, build(controller.signal)).finally(() => clearTimeout(deadline));
}
