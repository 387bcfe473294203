import type { Fault } from '../platform/index.js';

export enum DeployStage {
  FILES = 'FILES',
  PARAMS = 'PARAMS',
  REQUIREMENTS = 'REQUIREMENTS',
  BUILD = 'BUILD',
}

export interface DeployFailure {
  stage: DeployStage;
  faults: readonly Fault[];
}
