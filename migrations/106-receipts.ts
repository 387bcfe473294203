import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Receipts1798848000106', {
  up: `
    create table if not exists pawl.receipts (
      hash text constraint receipts_pkey primary key,
      id uuid not null,
      request_hash text not null,
      sealed_answer bytea,
      expires_at timestamptz not null
    );
    create index if not exists receipts_expires_at_idx on pawl.receipts (expires_at);`,
  down: `drop table if exists pawl.receipts;`,
});
