import { Module } from '@nestjs/common';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSeam, provideSettings, type Feature } from '../platform/index.js';
import { FlagSource } from './flag-source.js';
import { StoredFlag } from './flag.entity.js';
import { FlagsResolver } from './flags.resolver.js';
import { FlagsService, FlagVariables } from './flags.service.js';
import { StoredFlagSource } from './stored-flag-source.js';

@Module({
  imports: [PlatformModule],
  providers: [
    ...provideRepositories(StoredFlag),
    provideSettings(FlagVariables),
    ...provideSeam(FlagSource, StoredFlagSource),
    FlagsService,
  ],
  exports: [FlagsService],
})
export class FlagsModule {}

export const flags: Feature = { module: FlagsModule, entities: [StoredFlag], resolvers: [FlagsResolver] };
