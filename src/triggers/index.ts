export * from './firings.service.js';
export { NotificationEvent, type Notifier } from './notifications/notifier.entity.js';
export * from './notifications/notifiers.service.js';
export * from './schedules/schedules.service.js';
export { SignatureScheme, type Schedule, type Webhook } from './trigger.entity.js';
export * from './triggers.module.js';
export { TriggersService } from './triggers.service.js';
export * from './webhooks/deliveries.service.js';
export { WebhooksService } from './webhooks/webhooks.service.js';
