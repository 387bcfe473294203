import { Logger } from '@nestjs/common';
import { BlobStoreError, DomainError } from '../platform/index.js';
import { DeployStage, RedeployError, type DeployFailure } from '../versions/index.js';

export const PLATFORM_FAILURE: DeployFailure = {
  stage: DeployStage.BUILD,
  faults: [
    {
      code: 'PLATFORM_ERROR',
      message: "The build failed inside Pawl, not in your code. The server's log has the cause.",
    },
  ],
};

/** What to store of a build that threw. It throws instead where the queue should try again. */
export function failureOf(error: unknown, stopping: AbortSignal): DeployFailure {
  stopping.throwIfAborted();
  // So a short outage costs no deploy.
  if (error instanceof BlobStoreError) throw error;
  if (error instanceof DomainError)
    return { stage: error instanceof RedeployError ? error.stage : DeployStage.BUILD, faults: error.faults };
  new Logger('Builds').error(error);
  return PLATFORM_FAILURE;
}
