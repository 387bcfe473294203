import { DomainError } from '../platform/index.js';
import { DeployStage, RedeployError, type DeployFailure } from '../versions/index.js';

/** For a build whose every try was cut short. */
export const PLATFORM_FAILURE: DeployFailure = {
  stage: DeployStage.BUILD,
  faults: [
    {
      code: 'PLATFORM_ERROR',
      message: "The build failed inside Pawl, not in your code. The server's log has the cause.",
    },
  ],
};

/** What to store of a build that threw. Any fault but the author's is thrown on, so that the queue tries again. */
export function failureOf(error: unknown, stopping: AbortSignal): DeployFailure {
  stopping.throwIfAborted();
  if (!(error instanceof DomainError)) throw error;
  return { stage: error instanceof RedeployError ? error.stage : DeployStage.BUILD, faults: error.faults };
}
