import type { ProjectGraph } from '../graph/graph.js';
import { boundaryOf, type Boundary, type Manifest } from '../graph/manifest.js';
import { SchemaValidator } from '../schemas/schema-validator.js';
import {
  unmarshalGraph,
  unmarshalSchemaBundle,
  type SchemaBundle,
  type Snapshot,
  type Stored,
} from './formats.js';

/** A snapshot with all that it roots. It is shared between runs, so its data is frozen. */
export interface Hydrated {
  snapshot: Snapshot;
  graph: ProjectGraph;
  manifest: Manifest;
  boundary: Boundary;
  schemas: SchemaBundle;
  validator: SchemaValidator;
  /** The size of its artifacts. */
  bytes: number;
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
  const validator = new SchemaValidator(data.schemas, snapshot.environment);
  return { ...data, bytes, boundary: boundaryOf(data.manifest), validator };
}

function frozen<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}
