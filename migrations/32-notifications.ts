import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Notifications1798848000032', {
  up: `
    create table if not exists pawl.notifiers (
      id uuid constraint notifiers_pkey primary key,
      environment text not null constraint notifiers_environment_fkey references pawl.environments,
      name text not null,
      origin text not null,
      events text[] not null,
      key_ids uuid[] not null,
      created_by text not null,
      created_at timestamptz not null default now(),
      constraint notifiers_name_key unique (environment, name)
    );

    create table if not exists pawl.notifications (
      id uuid constraint notifications_pkey primary key,
      notifier_id uuid not null
        constraint notifications_notifier_fkey references pawl.notifiers on delete cascade,
      event text not null,
      subject text not null,
      body text not null,
      status text not null default 'PENDING',
      attempts int not null default 0,
      last_error text,
      created_at timestamptz not null default now(),
      constraint notifications_subject_key unique (notifier_id, event, subject)
    );
    create index if not exists notifications_notifier_idx on pawl.notifications (notifier_id, id);`,
  down: `drop table if exists pawl.notifications, pawl.notifiers;`,
});
