import { In, Like } from 'typeorm';
import { statement, type Database, type Sql } from '../platform/database/index.js';
import type { Artifact, Snapshot } from '../projects/index.js';
import { ArtifactRow, CurrentSnapshot, SnapshotRow } from './snapshot.entity.js';

const FOREIGN_KEY_VIOLATION = '23503';

const SAVE = statement(`
  with artifacts as (
    insert into pawl.artifacts (digest, format_version, payload)
    select * from unnest(:digests::text[], :formats::text[], :payloads::bytea[]) order by 1 on conflict do nothing
  ), snapshot as (
    insert into pawl.snapshots (digest, environment, format_version, compiler_version,
                                graph_digest, manifest_digest, schema_bundle_digest)
    values (:digest, :environment, :formatVersion, :compilerVersion, :graphDigest, :manifestDigest, :schemaBundleDigest)
    on conflict do nothing
  )
  insert into pawl.current_snapshots (environment, digest) values (:environment, :digest)
  on conflict (environment) do update set digest = :digest`);

const REMOVE_UNUSED_ARTIFACTS = statement(`
  delete from pawl.artifacts part where digest = any(:digests) and not exists (
    select from pawl.snapshots where part.digest in (graph_digest, manifest_digest, schema_bundle_digest))`);

/** SQL that holds while `digest`, which may be null, is the current snapshot of `environment`. */
export const isCurrentSnapshot = (environment: string, digest: string): string =>
  `${digest}::text is not distinct from (select digest from pawl.current_snapshots where environment = ${environment})`;

const partsOf = ({ graphDigest, manifestDigest, schemaBundleDigest }: Snapshot): string[] =>
  [graphDigest, manifestDigest, schemaBundleDigest].filter((digest) => digest !== null);

/** Snapshots and their artifacts in PostgreSQL, on the pool or inside a transaction. */
export class ArtifactStore {
  constructor(private readonly sql: Sql) {}

  /** Stores what is new and makes the snapshot current. It is one statement, so it happens whole or not at all. */
  async save(snapshot: Snapshot, artifacts: readonly Artifact[]): Promise<void> {
    await this.sql.execute(SAVE, {
      ...snapshot,
      digests: artifacts.map(({ digest }) => digest),
      formats: artifacts.map(({ formatVersion }) => formatVersion),
      payloads: artifacts.map(({ payload }) => payload),
    });
  }

  snapshots(digests: readonly string[]): Promise<Snapshot[]> {
    return this.sql.repository(SnapshotRow).findBy({ digest: In(digests) });
  }

  /** Up to two whose digests start with these hex digits, which is enough to tell if one is meant. */
  snapshotsStartingWith(environment: string, hex: string): Promise<Snapshot[]> {
    return this.sql
      .repository(SnapshotRow)
      .find({ where: { environment, digest: Like(`${hex}%`) }, take: 2 });
  }

  artifactsOf(snapshot: Snapshot): Promise<Artifact[]> {
    return this.sql.repository(ArtifactRow).findBy({ digest: In(partsOf(snapshot)) });
  }

  async currentDigest(environment: string): Promise<string | null> {
    return (await this.sql.repository(CurrentSnapshot).findOneBy({ environment }))?.digest ?? null;
  }
}

/** Removes it with the artifacts that only it uses. False if it is gone, or if a pointer or a run still names it. */
export async function removeSnapshot(database: Database, digest: string): Promise<boolean> {
  try {
    return await database.transaction(async (tx) => {
      // An apply reuses the rows that it finds, so applies wait meanwhile. Dispatches do not.
      await tx.execute('lock table pawl.artifacts in share row exclusive mode');
      const snapshot = await tx.repository(SnapshotRow).findOneBy({ digest });
      if (!snapshot) return false;
      await tx.repository(SnapshotRow).delete({ digest });
      await tx.execute(REMOVE_UNUSED_ARTIFACTS, { digests: partsOf(snapshot) });
      return true;
    });
  } catch (error) {
    if ((error as { code?: string }).code === FOREIGN_KEY_VIOLATION) return false;
    throw error;
  }
}
