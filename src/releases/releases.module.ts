import { Module } from '@nestjs/common';
import { AgentsModule } from '../agents/index.js';
import { BuildsModule } from '../builds/index.js';
import { FlagsModule } from '../flags/index.js';
import { PackagesModule } from '../packages/index.js';
import { PlatformModule, type Feature } from '../platform/index.js';
import { RehearsalsModule } from '../rehearsals/index.js';
import { StateModule } from '../runs/index.js';
import { VersionsModule } from '../versions/index.js';
import {
  AgentCanaryResolver,
  CanariesResolver,
  VersionCanaryResolver,
} from './canaries/canaries.resolver.js';
import { CanaryJudge } from './canaries/judge.js';
import { CutoverResolver } from './cutover/cutover.resolver.js';
import { FlagFlipsService } from './cutover/flag-flips.service.js';
import { SingleFilePackagesService } from './cutover/single-file-packages.service.js';
import { DeployJob } from './deploy.job.js';
import { DiffsService } from './history/diffs.service.js';
import { FileDiffResolver, HistoryResolver } from './history/history.resolver.js';
import { PromotionsService } from './promotions.service.js';
import { ReleasesResolver } from './releases.resolver.js';
import { ReleasesService } from './releases.service.js';
import { RevokedPackages } from './revoked-packages.js';

const services = [
  ReleasesService,
  PromotionsService,
  FlagFlipsService,
  SingleFilePackagesService,
  RevokedPackages,
  CanaryJudge,
  DiffsService,
];

@Module({
  imports: [
    PlatformModule,
    FlagsModule,
    PackagesModule,
    AgentsModule,
    VersionsModule,
    BuildsModule,
    StateModule,
    RehearsalsModule,
  ],
  providers: [DeployJob, ...services],
  exports: services,
})
export class ReleasesModule {}

export const releases: Feature = {
  module: ReleasesModule,
  entities: [],
  resolvers: [
    ReleasesResolver,
    CutoverResolver,
    CanariesResolver,
    VersionCanaryResolver,
    AgentCanaryResolver,
    HistoryResolver,
    FileDiffResolver,
  ],
};
