import type { Fault, Json, JsonObject } from '../platform/index.js';
import type { ProjectGraph, SchemaRef } from './graph/graph.js';
import type { Manifest } from './graph/manifest.js';

export interface Snapshot {
  digest: string;
  formatVersion: string;
  compilerVersion: string;
  environment: string;
  graphDigest: string;
  manifestDigest: string;
  schemaBundleDigest: string | null;
}

/** A schema's file by its ref. */
export type SchemaBundle = Record<string, string>;

export interface SchemaChecks {
  /** What is wrong with the value, which `name` stands for in messages. No schema means no constraint. */
  check(ref: SchemaRef | undefined, value: Json, as: { code: string; name: string }): Fault[];
  /** The schema as one document, with the files that it refers to inside it. Null when there is none. */
  document(ref: SchemaRef | undefined): JsonObject | boolean | null;
}

/** A snapshot with all that it roots. It is shared between runs, and frozen. */
export interface Hydrated {
  snapshot: Snapshot;
  graph: ProjectGraph;
  manifest: Manifest;
  schemas: SchemaBundle;
  validator: SchemaChecks;
}
