import { sqlMigration } from './sql-migration.js';

export default sqlMigration('NotifierUrls1798848000118', {
  up: 'alter table pawl.notifiers add column if not exists url_set_at timestamptz not null default now();',
  down: 'alter table pawl.notifiers drop column url_set_at;',
});
