import type { Sql } from '../platform/index.js';
import type { Artifact, Snapshot } from '../projects/index.js';

/** Snapshots and their artifacts in PostgreSQL, on the pool or inside a transaction. */
export class ArtifactStore {
  constructor(private readonly sql: Sql) {}

  /**
   * Stores what is new and makes the snapshot current. It is one statement, so it happens whole or not at
   * all.
   */
  async save(snapshot: Snapshot, artifacts: readonly Artifact[]): Promise<void> {
    await this.sql.execute(
      `with artifacts as (
         insert into pawl.artifacts (digest, format_version, payload)
         select * from unnest($8::text[], $9::text[], $10::bytea[]) order by 1 on conflict do nothing
       ), snapshot as (
         insert into pawl.snapshots (digest, environment, format_version, compiler_version,
                                     graph_digest, manifest_digest, schema_bundle_digest)
         values ($1, $2, $3, $4, $5, $6, $7) on conflict do nothing
       )
       insert into pawl.current_snapshots (environment, digest) values ($2, $1)
       on conflict (environment) do update set digest = $1`,
      [
        snapshot.digest,
        snapshot.environment,
        snapshot.formatVersion,
        snapshot.compilerVersion,
        snapshot.graphDigest,
        snapshot.manifestDigest,
        snapshot.schemaBundleDigest,
        artifacts.map(({ digest }) => digest),
        artifacts.map(({ formatVersion }) => formatVersion),
        artifacts.map(({ payload }) => payload),
      ],
    );
  }

  snapshots(digests: readonly string[]): Promise<Snapshot[]> {
    return this.sql.rows<Snapshot>('select * from pawl.snapshots where digest = any($1)', [digests]);
  }

  /**
   * Up to two of the environment's snapshots whose digests start so, which is enough to tell if one is
   * meant.
   */
  snapshotsStartingWith(environment: string, prefix: string): Promise<Snapshot[]> {
    return this.sql.rows<Snapshot>(
      'select * from pawl.snapshots where environment = $1 and starts_with(digest, $2) limit 2',
      [environment, prefix],
    );
  }

  artifactsOf({ graphDigest, manifestDigest, schemaBundleDigest }: Snapshot): Promise<Artifact[]> {
    return this.sql.rows<Artifact>('select * from pawl.artifacts where digest in ($1, $2, $3)', [
      graphDigest,
      manifestDigest,
      schemaBundleDigest,
    ]);
  }

  async currentDigest(environment: string): Promise<string | null> {
    const current = await this.sql.row<{ digest: string }>(
      'select digest from pawl.current_snapshots where environment = $1',
      [environment],
    );
    return current?.digest ?? null;
  }
}
