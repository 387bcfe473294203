import { DomainError, sha256 } from '../../platform/index.js';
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

/** The authority that a run pinned, from the stored bytes alone. */
export async function hydrateGraph(store: ArtifactStore, digest: string): Promise<Hydrated> {
  const [snapshot] = await store.snapshots([digest]);
  if (!snapshot) throw unreadable(digest, 'it is not in the database');
  return hydrateFrom({ snapshot, artifacts: await store.artifactsOf(snapshot) });
}

/** Checks every format version and hashes every byte again before it believes any of them. */
export function hydrateFrom({
  snapshot,
  artifacts,
}: {
  snapshot: Snapshot;
  artifacts: Artifact[];
}): Hydrated {
  assertFormat(snapshot, FORMAT_SNAPSHOT_V1);
  if (digestOf(snapshot) !== snapshot.digest) throw unreadable(snapshot.digest, 'its row was changed');
  const payloadOf = (digest: string, format: string): string => {
    const artifact = artifacts.find((candidate) => candidate.digest === digest);
    if (!artifact) throw unreadable(snapshot.digest, `its artifact ${digest} is missing`);
    assertFormat(artifact, format);
    if (sha256(artifact.payload) !== digest)
      throw unreadable(snapshot.digest, `its artifact ${digest} was changed`);
    return artifact.payload.toString();
  };
  const { graphDigest, manifestDigest, schemaBundleDigest } = snapshot;
  const data = frozen({
    snapshot,
    graph: unmarshalGraph(payloadOf(graphDigest, FORMAT_GRAPH_V1)),
    manifest: JSON.parse(payloadOf(manifestDigest, FORMAT_MANIFEST_V1)) as Manifest,
    schemas: unmarshalSchemaBundle(
      schemaBundleDigest ? payloadOf(schemaBundleDigest, FORMAT_SCHEMA_BUNDLE_V1) : '{}',
    ),
  });
  const bytes = artifacts.reduce((sum, { payload }) => sum + payload.length, 0);
  return { ...data, bytes, validator: new SchemaValidator(data.schemas) };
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
