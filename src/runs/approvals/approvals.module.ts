import { Module } from '@nestjs/common';
import { PlatformModule, type Feature } from '../../platform/index.js';
import { RunsModule } from '../runs.module.js';
import { ApprovalsResolver, RunApprovalsResolver } from './approvals.resolver.js';
import { ApprovalsService } from './approvals.service.js';
import { QuestionsService } from './questions.service.js';

@Module({
  imports: [PlatformModule, RunsModule],
  providers: [ApprovalsService, QuestionsService],
  exports: [ApprovalsService, QuestionsService],
})
export class ApprovalsModule {}

export const approvals: Feature = {
  module: ApprovalsModule,
  entities: [],
  resolvers: [ApprovalsResolver, RunApprovalsResolver],
};
