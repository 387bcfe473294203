import { Module } from '@nestjs/common';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { RunsModule } from '../runs.module.js';
import { RunFileLink, StoredFile } from './file.entity.js';
import { RunFilesResolver } from './files.resolver.js';
import { FilesService } from './files.service.js';
import { RunFiles } from './run-files.js';

@Module({
  imports: [PlatformModule, RunsModule],
  providers: [RunFiles, FilesService],
  exports: [RunFiles, FilesService],
})
export class FilesModule {}

export const files: Feature = {
  module: FilesModule,
  entities: [StoredFile, RunFileLink],
  resolvers: [RunFilesResolver],
};
