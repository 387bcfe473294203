import { IntegerSetting } from '../platform/index.js';

export class TriggerSettings {
  /** The size of a webhook delivery's body. */
  @IntegerSetting('PAWL_MAX_WEBHOOK_MIB') maxWebhookMib = 25;
  /** Deliveries a minute, per webhook and per server. 0 is no limit. */
  @IntegerSetting('PAWL_WEBHOOK_RATE_LIMIT', 0) webhookRateLimit = 6000;
  /** How long firings and notifications are kept. */
  @IntegerSetting('PAWL_TRIGGER_HISTORY_DAYS') historyDays = 30;
  /** How long a notification's receiver has to answer. */
  @IntegerSetting('PAWL_NOTIFICATION_TIMEOUT_SECONDS') notificationTimeoutSeconds = 15;
}
