import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Secrets1798848000010', {
  up: `
    create table if not exists pawl.secrets (
      environment text constraint secrets_environment_fkey references pawl.environments,
      name text,
      sealed text not null,
      updated_by text not null,
      updated_at timestamptz not null default now(),
      constraint secrets_pkey primary key (environment, name)
    );`,
  down: `drop table if exists pawl.secrets;`,
});
