import { DomainError, sha256 } from '../platform/index.js';
import {
  build,
  collectSchemas,
  digestOf,
  FORMAT_GRAPH_V1,
  FORMAT_MANIFEST_V1,
  FORMAT_SCHEMA_BUNDLE_V1,
  FORMAT_SNAPSHOT_V1,
  hydrateFrom,
  UnsupportedFormatError,
  type Built,
  type Hydrated,
  type ProjectGraph,
  type Stored,
} from '../projects/index.js';
import type { ArtifactStore } from './artifact.store.js';

/**
 * Stores the snapshot, makes it its environment's current one, and returns its digest. A repeat adds no
 * row.
 */
export async function persist(store: ArtifactStore, { snapshot, artifacts }: Built): Promise<string> {
  await store.save(snapshot, artifacts);
  return snapshot.digest;
}

/** Reads the schemas under `projectRoot`, builds and persists. An empty root pins no schema file. */
export async function buildAndPersist(
  store: ArtifactStore,
  graph: ProjectGraph,
  environment: string,
  compilerVersion: string,
  projectRoot: string,
): Promise<{ digest: string; warnings: string[] }> {
  const { schemas, warnings } = collectSchemas(graph, projectRoot);
  const built = build(graph, environment, compilerVersion, schemas);
  return { digest: await persist(store, built), warnings: [...warnings, ...built.warnings] };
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

function assertFormat({ formatVersion }: { formatVersion: string }, supported: string): void {
  if (formatVersion !== supported) throw new UnsupportedFormatError(formatVersion, supported);
}

function unreadable(digest: string, cause: string): DomainError {
  return new DomainError(
    'SNAPSHOT_UNREADABLE',
    `The snapshot ${digest} cannot be trusted: ${cause}. Restore it from a backup.`,
  );
}
