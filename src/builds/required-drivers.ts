import { Injectable, type OnModuleInit } from '@nestjs/common';
import { EnvironmentsService } from '../access/index.js';
import type { DriverName } from '../platform/index.js';
import { Fitness } from '../platform/queue/index.js';
import { SandboxSettings, SandboxUnavailableError } from '../sandbox/index.js';

/** It names the environment and not the driver, so that work which is waiting follows a change of the requirement. */
export const driverFor = (environment: string): string => `driver:${environment}`;

/** Keeps this worker from the code of an environment that requires another driver. */
@Injectable()
export class RequiredDrivers implements OnModuleInit {
  constructor(
    private readonly settings: SandboxSettings,
    private readonly environments: EnvironmentsService,
    private readonly fitness: Fitness,
  ) {}

  onModuleInit(): void {
    this.fitness.define('driver', (environment) => this.assertMayServe(environment), { isByChoice: true });
  }

  /** Its error has the queue hand the job back, for a worker that has the driver. */
  async assertMayServe(environment: string): Promise<void> {
    this.assertHas(await this.environments.requiredDriverOf(environment), environment);
  }

  /** The same, for a caller that has just read the requirement. */
  assertHas(required: DriverName | null, environment: string): void {
    if (required === null || required === this.settings.driver) return;
    throw new SandboxUnavailableError(
      `The environment "${environment}" requires the ${required} driver. Start a worker with PAWL_SANDBOX=${required}.`,
      driverFor(environment),
    );
  }
}
