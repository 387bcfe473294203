import type { Fault } from '../platform/index.js';

export enum DeployStage {
  FILES = 'FILES',
  PARAMS = 'PARAMS',
  REQUIREMENTS = 'REQUIREMENTS',
  BUILD = 'BUILD',
  REHEARSAL = 'REHEARSAL',
}

export interface DeployFailure {
  stage: DeployStage;
  faults: readonly Fault[];
}
