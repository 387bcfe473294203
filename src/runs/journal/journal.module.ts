import { Module } from '@nestjs/common';
import { AccessModule } from '../../access/index.js';
import { provideRepositories } from '../../platform/database/index.js';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { AuditService } from './audit.service.js';
import { Chain } from './chain.js';
import { Epilogue } from './epilogue.entity.js';
import { JournalBlobRow } from './journal-blob.entity.js';
import { JournalBlobs } from './journal-blobs.js';
import { JournalRow } from './journal.entity.js';
import { JournalEntryResolver, RunJournalResolver } from './journal.resolver.js';
import { Journals } from './journals.js';

@Module({
  imports: [PlatformModule, AccessModule],
  providers: [...provideRepositories(JournalRow), Chain, Journals, JournalBlobs, AuditService],
  exports: [Chain, Journals, JournalBlobs, AuditService],
})
export class JournalModule {}

export const journal: Feature = {
  module: JournalModule,
  entities: [JournalRow, JournalBlobRow, Epilogue],
  resolvers: [RunJournalResolver, JournalEntryResolver],
};
