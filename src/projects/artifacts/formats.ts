import { canonicalJson, DomainError, sha256 } from '../../platform/pure.js';
import { tableOf, type ProjectGraph, type Table } from '../graph/graph.js';
import { manifestOf } from '../graph/manifest.js';

export const FORMAT_SNAPSHOT_V1 = 'agentic.dev/snapshot/v1';
export const FORMAT_GRAPH_V1 = 'agentic.dev/graph/v1';
export const FORMAT_MANIFEST_V1 = 'agentic.dev/manifest/v1';
export const FORMAT_SCHEMA_BUNDLE_V1 = 'agentic.dev/schemabundle/v1';

/** Raise it when the same files would compile to another graph, and never for a release alone. */
export const COMPILER_VERSION = 'pawl/1';

/** The text of each schema file, by its ref. A file that only a `$ref` names is there by its path. */
export type SchemaBundle = Table<string>;

/** Bytes under their SHA-256. */
export interface Artifact {
  digest: string;
  formatVersion: string;
  payload: Buffer;
}

/** The root of an environment's authority at one time. Its digest covers all of its other fields. */
export interface Snapshot {
  digest: string;
  formatVersion: string;
  compilerVersion: string;
  environment: string;
  graphDigest: string;
  manifestDigest: string;
  schemaBundleDigest: string | null;
}

/** A snapshot as it is kept. */
export interface Stored {
  snapshot: Snapshot;
  artifacts: Artifact[];
}

export class UnsupportedFormatError extends DomainError {
  constructor(
    readonly found: string,
    readonly supported: string,
  ) {
    super(
      'UNSUPPORTED_FORMAT',
      `This snapshot uses the format ${found}, and this release reads ${supported}. Use the release that wrote it.`,
    );
  }
}

export function marshalGraph(graph: ProjectGraph): string {
  return canonicalJson(graph);
}

export function unmarshalGraph(payload: string): ProjectGraph {
  const graph = JSON.parse(payload) as ProjectGraph;
  for (const provider of Object.values(graph.providers)) {
    if (provider.type !== 'mock') provider.pricing = asTable(provider.pricing);
  }
  for (const tool of Object.values(graph.tools)) {
    if (tool.operations) tool.operations = asTable(tool.operations);
  }
  for (const { hitl } of Object.values(graph.policies)) hitl.interruptOn = asTable(hitl.interruptOn);
  return {
    name: graph.name,
    providers: asTable(graph.providers),
    agents: asTable(graph.agents),
    tools: asTable(graph.tools),
    policies: asTable(graph.policies),
    workflows: asTable(graph.workflows),
  };
}

export function marshalManifest(graph: ProjectGraph): string {
  return canonicalJson(manifestOf(graph));
}

export function marshalSchemaBundle(schemas: SchemaBundle): string {
  return canonicalJson(schemas);
}

export function unmarshalSchemaBundle(payload: string): SchemaBundle {
  return asTable(JSON.parse(payload) as SchemaBundle);
}

export function marshalSnapshot(snapshot: Omit<Snapshot, 'digest'>): string {
  const { formatVersion, compilerVersion, environment, graphDigest, manifestDigest, schemaBundleDigest } =
    snapshot;
  return canonicalJson({
    formatVersion,
    compilerVersion,
    environment,
    graphDigest,
    manifestDigest,
    schemaBundleDigest,
  });
}

export function digestOf(snapshot: Omit<Snapshot, 'digest'>): string {
  return sha256(marshalSnapshot(snapshot));
}

function asTable<T>(record: Record<string, T>): Table<T> {
  return tableOf(Object.entries(record));
}
