import { Module } from '@nestjs/common';
import { AccessModule } from '../../access/index.js';
import { provideRepositories } from '../../platform/database/index.js';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { AuditService } from './audit.service.js';
import { Chain } from './chain.js';
import { JournalRow } from './journal.entity.js';
import { JournalEntryResolver, RunJournalResolver } from './journal.resolver.js';
import { Journals } from './journals.js';

@Module({
  imports: [PlatformModule, AccessModule],
  providers: [...provideRepositories(JournalRow), Chain, Journals, AuditService],
  exports: [Chain, Journals, AuditService],
})
export class JournalModule {}

export const journal: Feature = {
  module: JournalModule,
  entities: [JournalRow],
  resolvers: [RunJournalResolver, JournalEntryResolver],
};
