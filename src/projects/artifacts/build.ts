import { canonicalJson, sha256 } from '../../platform/pure.js';
import { tableOf, type ProjectGraph } from '../graph/graph.js';
import { scanLiteralSecrets } from '../graph/literal-secrets.js';
import {
  digestOf,
  FORMAT_GRAPH_V1,
  FORMAT_MANIFEST_V1,
  FORMAT_SCHEMA_BUNDLE_V1,
  FORMAT_SNAPSHOT_V1,
  marshalGraph,
  marshalManifest,
  marshalSchemaBundle,
  type Artifact,
  type SchemaBundle,
  type Stored,
} from './formats.js';

export interface Built extends Stored {
  warnings: string[];
}

/**
 * Pure: the same arguments give the same bytes. A literal secret is a warning here, and is never
 * rewritten.
 */
export function build(
  graph: ProjectGraph,
  environment: string,
  compilerVersion: string,
  schemas: SchemaBundle = {},
): Built {
  const ofGraph = artifactOf(FORMAT_GRAPH_V1, marshalGraph(graph));
  const ofManifest = artifactOf(FORMAT_MANIFEST_V1, marshalManifest(graph));
  const ofSchemas = bundleArtifact(schemas);
  const root = {
    formatVersion: FORMAT_SNAPSHOT_V1,
    compilerVersion,
    environment,
    graphDigest: ofGraph.digest,
    manifestDigest: ofManifest.digest,
    schemaBundleDigest: ofSchemas?.digest ?? null,
  };
  return {
    snapshot: { digest: digestOf(root), ...root },
    artifacts: ofSchemas ? [ofGraph, ofManifest, ofSchemas] : [ofGraph, ofManifest],
    warnings: scanLiteralSecrets(graph),
  };
}

/** Each file is pinned in canonical form, so that formatting one changes no digest. */
function bundleArtifact(schemas: SchemaBundle): Artifact | null {
  const texts = Object.entries(schemas).map(([ref, text]) => [ref, canonicalJson(JSON.parse(text))] as const);
  return texts.length > 0 ? artifactOf(FORMAT_SCHEMA_BUNDLE_V1, marshalSchemaBundle(tableOf(texts))) : null;
}

function artifactOf(formatVersion: string, text: string): Artifact {
  const payload = Buffer.from(text);
  return { digest: sha256(payload), formatVersion, payload };
}
