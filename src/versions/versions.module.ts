import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { ActivationsService } from './activations.service.js';
import { BindingsService } from './bindings.service.js';
import { FileContent } from './file-content.entity.js';
import { LifecycleService } from './lifecycle.service.js';
import { ParamsReader } from './params-reader.js';
import { RoutingService } from './routing.service.js';
import { SavesService } from './saves.service.js';
import { SingleFilePackages } from './single-file-packages.entity.js';
import { VersionImages } from './version-images.js';
import { VersionRow } from './version.entity.js';
import { AgentVersionsResolver, UserErrorStageResolver, VersionsResolver } from './versions.resolver.js';
import { VersionsService } from './versions.service.js';
import { VersionSettings } from './versions.settings.js';

const services = [
  VersionsService,
  ParamsReader,
  SavesService,
  LifecycleService,
  ActivationsService,
  VersionImages,
  BindingsService,
  RoutingService,
];

@Module({
  imports: [PlatformModule, AgentsModule],
  providers: [provideSettings(VersionSettings), ...provideRepositories(VersionRow), ...services],
  exports: [VersionSettings, ...services],
})
export class VersionsModule {}

export const versions: Feature = {
  module: VersionsModule,
  entities: [VersionRow, FileContent, SingleFilePackages],
  resolvers: [VersionsResolver, AgentVersionsResolver, UserErrorStageResolver],
};
