import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { OperationsModule } from '../operations/index.js';
import { HealthController } from './health.controller.js';
import { ONLY_WORKS, ProbesController } from './probes.controller.js';
import { PublicErrorFilter } from './public-error.js';

/** All that a worker answers over HTTP. */
@Module({
  imports: [OperationsModule],
  controllers: [HealthController, ProbesController],
  providers: [
    { provide: APP_FILTER, useClass: PublicErrorFilter },
    { provide: ONLY_WORKS, useValue: true },
  ],
})
export class WorkerApiModule {}
