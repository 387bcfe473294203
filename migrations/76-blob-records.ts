import { sqlMigration } from './sql-migration.js';

/** Each blob gets its kind from the rows that name it. One that no row names gets none, and so is never removed. */
export default sqlMigration('BlobRecords1798848000076', {
  up: `
    create table if not exists pawl.blobs (
      digest text constraint blobs_pkey primary key,
      kinds text[] not null,
      claimed_at timestamptz not null default now()
    );

    do $$ begin
      if to_regclass('pawl.blob_claims') is null then return; end if;
      insert into pawl.blobs (digest, kinds, claimed_at)
      select digest, array_agg(distinct kind), max(claimed_at) from (
        select digest, 'PACKAGE_FILE', allowed_at from pawl.packages
        union all select digest, 'IMAGE_PART', created_at from pawl.layers
        union all select digest, 'IMAGE_PART', claimed_at from pawl.blob_claims
        union all select unnest(string_to_array(image_ref, ':')), 'IMAGE_PART', created_at from pawl.agent_versions
      ) as named (digest, kind, claimed_at)
      where digest ~ '^[0-9a-f]{64}$' group by digest on conflict do nothing;
      drop table pawl.blob_claims;
    end $$;`,
  down: `
    create unlogged table if not exists pawl.blob_claims (
      digest text constraint blob_claims_pkey primary key,
      claimed_at timestamptz not null default now()
    );
    insert into pawl.blob_claims select digest, claimed_at from pawl.blobs where kinds = '{IMAGE_PART}' on conflict do nothing;
    drop table pawl.blobs;`,
});
