import { Module } from '@nestjs/common';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { RunsModule } from '../runs.module.js';
import { Alarm } from './alarm.entity.js';
import { CallbacksController } from './callbacks.controller.js';
import { Callbacks } from './callbacks.js';
import { RunSignalsService } from './run-signals.service.js';
import { RunCallback, RunSignalRow } from './signal.entity.js';
import { RunWaitsResolver, WaitsResolver } from './waits.resolver.js';

const services = [RunSignalsService, Callbacks];

@Module({ imports: [PlatformModule, RunsModule], providers: services, exports: services })
export class WaitsModule {}

export const waits: Feature = {
  module: WaitsModule,
  entities: [Alarm, RunSignalRow, RunCallback],
  resolvers: [RunWaitsResolver, WaitsResolver],
  controllers: [CallbacksController],
};
