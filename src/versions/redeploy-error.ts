import { DomainError } from '../platform/index.js';
import { DeployStage, type DeployFailure } from './deploy-failure.js';
import type { Version } from './version.entity.js';

/** A save that did not go live. What was serving still is. */
export class RedeployError extends DomainError {
  readonly stage: DeployStage;

  /** `version` is the failed attempt, if one was stored. */
  constructor(
    { stage, faults }: DeployFailure,
    readonly version?: Version,
  ) {
    super(faults.map((fault) => ({ ...fault, stage })));
    this.stage = stage;
  }
}

/** Runs one stage of a deploy, and marks its refusal with that stage. */
export async function atStage<T>(stage: DeployStage, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof DomainError) || error instanceof RedeployError) throw error;
    // A syntax error is the build's to report, even when reading PARAMS meets it first.
    throw new RedeployError({
      stage: error.code === 'SYNTAX_ERROR' ? DeployStage.BUILD : stage,
      faults: error.faults,
    });
  }
}
