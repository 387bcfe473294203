import { Module } from '@nestjs/common';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { JournalModule } from '../journal/index.js';
import { RunsModule } from '../runs.module.js';
import { Approval } from './approval.entity.js';
import { ApprovalsResolver, RunApprovalsResolver } from './approvals.resolver.js';
import { ApprovalsService } from './approvals.service.js';
import { Suspensions } from './suspensions.js';

@Module({
  imports: [PlatformModule, RunsModule, JournalModule],
  providers: [ApprovalsService, Suspensions],
  exports: [ApprovalsService, Suspensions],
})
export class ApprovalsModule {}

export const approvals: Feature = {
  module: ApprovalsModule,
  entities: [Approval],
  resolvers: [ApprovalsResolver, RunApprovalsResolver],
};
