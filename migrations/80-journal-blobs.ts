import { sqlMigration } from './sql-migration.js';

export default sqlMigration('JournalBlobs1798848000080', {
  up: `
    create table if not exists pawl.journal_blobs (
      run_id uuid not null constraint journal_blobs_run_fkey references pawl.agent_runs on delete cascade,
      digest text not null,
      constraint journal_blobs_pkey primary key (run_id, digest)
    );
    create index if not exists journal_blobs_digest_idx on pawl.journal_blobs (digest);`,
  down: 'drop table pawl.journal_blobs;',
});
