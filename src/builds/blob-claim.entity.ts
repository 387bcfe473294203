import { Column, Entity, PrimaryColumn } from 'typeorm';
import { prepared, type Sql } from '../platform/index.js';

/** A version names its blobs only when its build ends. Until then, a claim keeps retention away from each. */
@Entity('blob_claims')
export class BlobClaim {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'blob_claims_pkey' }) digest!: string;
  @Column('timestamptz', { default: () => 'now()' }) claimedAt!: Date;
}

const CLAIM = prepared(
  'insert into pawl.blob_claims (digest) values ($1) on conflict (digest) do update set claimed_at = now()',
);

/** Call it before storing or trusting the blob. It waits for a removal that has begun. */
export async function claimBlob(sql: Sql, digest: string): Promise<void> {
  await sql.execute(CLAIM, [digest]);
}

/** A claim that is older than every build in flight was made by one that has ended. */
export async function dropSpentClaims(sql: Sql): Promise<void> {
  await sql.execute(
    `delete from pawl.blob_claims where claimed_at < least(
       now(),
       (select min(created_at) from pawl.agent_versions where state = 'BUILDING'),
       (select min(rebuild_started_at) from pawl.agent_versions where rebuild_started_at is not null))`,
  );
}

/** Those of the blobs that have no claim. Nobody can claim them until the transaction ends. */
export async function lockUnclaimed(tx: Sql, digests: string[]): Promise<string[]> {
  const rows = await tx.rows<BlobClaim>(
    'insert into pawl.blob_claims (digest) select unnest($1::text[]) order by 1 on conflict do nothing returning digest',
    [digests],
  );
  const locked = rows.map(({ digest }) => digest);
  await tx.execute('delete from pawl.blob_claims where digest = any($1)', [locked]);
  return locked;
}
