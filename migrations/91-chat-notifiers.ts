import { sqlMigration } from './sql-migration.js';

const oneFiringPerDelivery = (outcomes: string): string => `
  drop index if exists pawl.firings_delivery_key;
  create unique index firings_delivery_key on pawl.firings (trigger_id, delivery_id)
    where delivery_id is not null and ${outcomes};`;

/** Notifiers gain formats, and a webhook's delivery may be a signal. */
export default sqlMigration('ChatNotifiers1798848000091', {
  up: `
    alter table pawl.notifiers add column if not exists format text not null default 'STANDARD';
    ${oneFiringPerDelivery(`outcome in ('STARTED', 'SIGNALLED')`)}`,
  down: `
    alter table pawl.notifiers drop column if exists format;
    ${oneFiringPerDelivery(`outcome = 'STARTED'`)}`,
});
