import { sqlMigration } from './sql-migration.js';

export default sqlMigration('E2bBases1798848000100', {
  up: `
    create table if not exists pawl.e2b_bases (
      name text constraint e2b_bases_pkey primary key,
      snapshot_id text not null,
      used_at timestamptz not null default now()
    );`,
  down: `drop table pawl.e2b_bases;`,
});
