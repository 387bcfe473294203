import { ApolloDriver, type ApolloDriverConfig } from '@nestjs/apollo';
import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { GraphQLModule } from '@nestjs/graphql';
import { AccessModule } from '../access/index.js';
import { FEATURES } from '../features.js';
import { PlatformModule, provideSettings } from '../platform/index.js';
import { ApiSettings } from './api.settings.js';
import { Dashboard } from './dashboard.js';
import { FilesController } from './files.controller.js';
import { Gate } from './gate.js';
import { GraphQLOptions } from './graphql-options.js';
import { HealthController } from './health.controller.js';
import { LocalController } from './local.controller.js';
import { McpController } from './mcp/mcp.controller.js';
import { RunTools } from './mcp/run-tools.js';
import { ProbesController } from './probes.controller.js';
import { PublicErrorFilter } from './public-error.js';
import { RunStreams } from './runs/run-streams.js';
import { RunViews } from './runs/run-views.js';
import { RunsController } from './runs/runs.controller.js';
import { SessionController } from './session.controller.js';
import { Upgrades } from './upgrades.js';

@Module({
  imports: [PlatformModule, AccessModule],
  providers: [provideSettings(ApiSettings), Gate],
  exports: [ApiSettings, Gate],
})
class GateModule {}

/** The only module that registers resolvers, so an application that embeds Pawl keeps its own schema. */
@Module({
  imports: [
    PlatformModule,
    GateModule,
    ...FEATURES.map(({ module }) => module),
    GraphQLModule.forRootAsync<ApolloDriverConfig>({
      driver: ApolloDriver,
      imports: [GateModule],
      useClass: GraphQLOptions,
    }),
  ],
  controllers: [
    HealthController,
    ProbesController,
    SessionController,
    FilesController,
    RunsController,
    McpController,
    LocalController,
    ...FEATURES.flatMap(({ controllers = [] }) => controllers),
  ],
  providers: [
    { provide: APP_FILTER, useClass: PublicErrorFilter },
    Dashboard,
    RunViews,
    RunStreams,
    RunTools,
    Upgrades,
    ...FEATURES.flatMap(({ resolvers }) => resolvers),
  ],
})
export class ApiModule {}
