import { Module } from '@nestjs/common';
import { AccessModule } from '../access/index.js';
import { AgentsModule } from '../agents/index.js';
import { provideRepositories } from '../platform/database/index.js';
import { PlatformModule, provideSettings, type Feature } from '../platform/index.js';
import { ApprovalsModule, RunsModule, WaitsModule } from '../runs/index.js';
import { VersionsModule } from '../versions/index.js';
import { Firing } from './firing.entity.js';
import { FiringsService } from './firings.service.js';
import { Courier } from './notifications/courier.js';
import { Newsdesk } from './notifications/newsdesk.js';
import { Notification } from './notifications/notification.entity.js';
import { Notifier } from './notifications/notifier.entity.js';
import { NotifiersResolver } from './notifications/notifiers.resolver.js';
import { NotifiersService } from './notifications/notifiers.service.js';
import { Outbox } from './notifications/outbox.js';
import { SuccessWatch } from './notifications/success-watch.js';
import { ScheduleJob } from './schedules/schedule.job.js';
import { SchedulesResolver } from './schedules/schedules.resolver.js';
import { SchedulesService } from './schedules/schedules.service.js';
import { Sponsors } from './sponsors.js';
import { Trigger } from './trigger.entity.js';
import { FiringsResolver, KeyTriggersResolver, TriggersResolver } from './triggers.resolver.js';
import { TriggersService } from './triggers.service.js';
import { TriggerSettings } from './triggers.settings.js';
import { DeliveriesService } from './webhooks/deliveries.service.js';
import { WebhookSignals } from './webhooks/webhook-signals.js';
import { WebhooksController } from './webhooks/webhooks.controller.js';
import { WebhooksResolver } from './webhooks/webhooks.resolver.js';
import { WebhooksService } from './webhooks/webhooks.service.js';

const entities = [Trigger, Firing, Notifier, Notification];
const services = [
  TriggersService,
  FiringsService,
  SchedulesService,
  WebhooksService,
  DeliveriesService,
  NotifiersService,
  Sponsors,
];

@Module({
  imports: [
    PlatformModule,
    AccessModule,
    AgentsModule,
    VersionsModule,
    RunsModule,
    ApprovalsModule,
    WaitsModule,
  ],
  providers: [
    provideSettings(TriggerSettings),
    ...provideRepositories(...entities),
    ...services,
    ScheduleJob,
    Courier,
    Outbox,
    Newsdesk,
    SuccessWatch,
    WebhookSignals,
  ],
  exports: [TriggerSettings, ...services],
})
export class TriggersModule {}

export const triggers: Feature = {
  module: TriggersModule,
  entities,
  resolvers: [
    TriggersResolver,
    FiringsResolver,
    KeyTriggersResolver,
    SchedulesResolver,
    WebhooksResolver,
    NotifiersResolver,
  ],
  controllers: [WebhooksController],
};
