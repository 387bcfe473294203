import { DomainError, sha256 } from '../../platform/pure.js';
import type { ProjectGraph } from '../graph/graph.js';
import type { Manifest } from '../graph/manifest.js';
import { SchemaValidator } from '../schemas/schema-validator.js';
import type { ArtifactStore } from './artifact-store.js';
import {
  digestOf,
  FORMAT_GRAPH_V1,
  FORMAT_MANIFEST_V1,
  FORMAT_SCHEMA_BUNDLE_V1,
  FORMAT_SNAPSHOT_V1,
  unmarshalGraph,
  unmarshalSchemaBundle,
  UnsupportedFormatError,
  type SchemaBundle,
} from './formats.js';
import type { Artifact, Snapshot } from './snapshot.entity.js';

/** A snapshot with all that it roots. It is shared between runs, so its data is frozen. */
export interface Hydrated {
  snapshot: Snapshot;
  graph: ProjectGraph;
  manifest: Manifest;
  schemas: SchemaBundle;
  validator: SchemaValidator;
  /** The size of its artifacts. */
  bytes: number;
}

/** A snapshot's rows. */
export interface Stored {
  snapshot: Snapshot;
  artifacts: Artifact[];
}

/** The authority that a run pinned, from the stored bytes alone. */
export async function hydrateGraph(store: ArtifactStore, digest: string): Promise<Hydrated> {
  return hydrateFrom(await readVerified(store, digest));
}

/** Checks every format version and hashes every byte again before it believes any of them. */
export async function readVerified(store: ArtifactStore, digest: string): Promise<Stored> {
  const [snapshot] = await store.snapshots([digest]);
  if (!snapshot) throw unreadable(digest, 'it is not in the database');
  assertFormat(snapshot, FORMAT_SNAPSHOT_V1);
  if (digestOf(snapshot) !== digest) throw unreadable(digest, 'its row was changed');
  const artifacts = await store.artifactsOf(snapshot);
  const verify = (part: string, format: string): void => {
    const artifact = artifacts.find((candidate) => candidate.digest === part);
    if (!artifact) throw unreadable(digest, `its artifact ${part} is missing`);
    assertFormat(artifact, format);
    if (sha256(artifact.payload) !== part) throw unreadable(digest, `its artifact ${part} was changed`);
  };
  verify(snapshot.graphDigest, FORMAT_GRAPH_V1);
  verify(snapshot.manifestDigest, FORMAT_MANIFEST_V1);
  if (snapshot.schemaBundleDigest) verify(snapshot.schemaBundleDigest, FORMAT_SCHEMA_BUNDLE_V1);
  return { snapshot, artifacts };
}

/** For rows that were just built or verified. */
export function hydrateFrom({ snapshot, artifacts }: Stored): Hydrated {
  const payloadOf = (digest: string | null): string =>
    artifacts.find((artifact) => artifact.digest === digest)?.payload.toString() ?? '{}';
  const data = frozen({
    snapshot,
    graph: unmarshalGraph(payloadOf(snapshot.graphDigest)),
    manifest: JSON.parse(payloadOf(snapshot.manifestDigest)) as Manifest,
    schemas: unmarshalSchemaBundle(payloadOf(snapshot.schemaBundleDigest)),
  });
  const bytes = artifacts.reduce((sum, { payload }) => sum + payload.length, 0);
  return { ...data, bytes, validator: new SchemaValidator(data.schemas, snapshot.environment) };
}

function assertFormat({ formatVersion }: { formatVersion: string }, supported: string): void {
  if (formatVersion !== supported) throw new UnsupportedFormatError(formatVersion, supported);
}

function unreadable(digest: string, cause: string): DomainError {
  return new DomainError(
    'SNAPSHOT_UNREADABLE',
    `The snapshot ${digest} cannot be trusted: ${cause}. Restore it from a backup.`,
  );
}

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}
