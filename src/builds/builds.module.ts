import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { AgentsModule } from '../agents/index.js';
import { PackagesModule } from '../packages/index.js';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSeam, type Feature } from '../platform/index.js';
import { BlobRecord } from '../platform/storage/index.js';
import { SandboxModule } from '../sandbox/index.js';
import { VersionsModule } from '../versions/index.js';
import { Archives } from './archives.js';
import { Builder } from './builder.js';
import { BuildsService } from './builds.service.js';
import { ImageBuilder } from './image-builder.js';
import { ImagesService } from './images.service.js';
import { Layer } from './layer.entity.js';
import { Layers } from './layers.js';
import { NodeCompiler } from './node/node-compiler.js';
import { Sources } from './node/sources.js';
import { PythonCompiler } from './python/python-compiler.js';
import { Rebuilds } from './rebuilds.js';
import { RequiredDrivers } from './required-drivers.js';
import { SandboxProbes } from './sandbox-probes.js';

@Module({
  imports: [PlatformModule, AccessModule, SandboxModule, PackagesModule, AgentsModule, VersionsModule],
  providers: [
    ...provideRepositories(Layer),
    Archives,
    Layers,
    PythonCompiler,
    Sources,
    NodeCompiler,
    ...provideSeam(Builder, ImageBuilder),
    Rebuilds,
    ImagesService,
    BuildsService,
    SandboxProbes,
    RequiredDrivers,
  ],
  exports: [Builder, ImagesService, BuildsService, RequiredDrivers],
})
export class BuildsModule {}

export const builds: Feature = { module: BuildsModule, entities: [Layer, BlobRecord], resolvers: [] };
