import { Module } from '@nestjs/common';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { SandboxModule } from '../sandbox/index.js';
import { BuildSandbox } from './build-sandbox.js';
import { Installers } from './installers.js';
import { LocksService } from './locks.service.js';
import { NpmInstaller } from './npm/npm-installer.js';
import { Package } from './package.entity.js';
import { PackagesResolver } from './packages.resolver.js';
import { PackagesService } from './packages.service.js';
import { PackageSettings } from './packages.settings.js';
import { PipInstaller } from './pip/pip-installer.js';

@Module({
  imports: [PlatformModule, SandboxModule],
  providers: [
    provideSettings(PackageSettings),
    ...provideRepositories(Package),
    BuildSandbox,
    PipInstaller,
    NpmInstaller,
    Installers,
    LocksService,
    PackagesService,
  ],
  exports: [PackageSettings, BuildSandbox, LocksService, PackagesService],
})
export class PackagesModule {}

export const packages: Feature = {
  module: PackagesModule,
  entities: [Package],
  resolvers: [PackagesResolver],
};
