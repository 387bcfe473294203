import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Sessions1798848000050', {
  up: `
    create table if not exists pawl.sessions (
      hash text constraint sessions_pkey primary key,
      kind text not null,
      sealed_key bytea not null,
      expires_at timestamptz not null
    );
    create index if not exists sessions_expires_at_idx on pawl.sessions (expires_at);`,
  down: `drop table if exists pawl.sessions;`,
});
