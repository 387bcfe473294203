import { canonicalJson, MIB } from '../../platform/pure.js';
import type { SchemaBundle } from '../artifacts/formats.js';
import { projectPath, readBelow, type ReadFile } from '../compiler/project-files.js';
import { Report } from '../compiler/report.js';
import { tableOf, type ProjectGraph, type SchemaRef } from '../graph/graph.js';
import { schemaSites, type Site } from '../graph/sites.js';
import { assertCompiles } from './compile-check.js';
import type { Draft } from './drafts.js';
import { link, textOf, type ReadSchema } from './link.js';
import { assertSchema, parseSchemaFile } from './schema-file.js';
import type { Schema } from './subschemas.js';

/** These count a file once for each schema that refers to it, which is what checking them costs. */
const MAX_LINKED_MIB = 32;
const MAX_VISITED = 2_000_000;

/**
 * Reads each schema file that the graph names below `projectRoot`, and each file that those refer to.
 * One that is missing gives a warning, and one that is invalid is thrown. An empty root reads nothing.
 */
export function collectSchemas(
  graph: ProjectGraph,
  projectRoot: string,
): { schemas: SchemaBundle; warnings: string[] } {
  if (projectRoot === '') return { schemas: tableOf([]), warnings: [] };
  const report = new Report();
  const schemas = captureSchemas(graph, readBelow(projectRoot), report, (site, path) =>
    report.warn(site, `The file "${path}" is missing or unreadable, so any value passes.`),
  );
  report.throwFaults();
  return { schemas, warnings: report.warnings };
}

export function captureSchemas(
  graph: ProjectGraph,
  readFile: ReadFile,
  report: Report,
  noteMissing: (site: Site, path: string) => void,
): SchemaBundle {
  const capture = new Capture(readFile);
  const seen = new Map<string, boolean | undefined>();
  for (const { ref, ...site } of schemaSites(graph)) {
    const key = canonicalJson(ref);
    if (!seen.has(key)) {
      const found = report.attempt(
        () => capture.add(ref),
        (fault) => {
          if (fault.file) report.add(fault);
          else
            report.fault(
              site,
              fault.code,
              `${typeof ref === 'string' ? ref : 'The schema'} cannot be used. ${fault.message}`,
            );
        },
      );
      seen.set(key, found);
    }
    if (typeof ref === 'string' && seen.get(key) === false) noteMissing(site, ref);
    if (capture.bytes > MAX_LINKED_MIB * MIB || capture.visited > MAX_VISITED) {
      report.fault(
        site,
        'LIMIT_EXCEEDED',
        `With all that each refers to, the schemas come to over ${MAX_LINKED_MIB} MiB or ${MAX_VISITED} subschemas.`,
      );
      break;
    }
  }
  return capture.bundle;
}

class Capture {
  readonly bundle: SchemaBundle = tableOf([]);
  bytes = 0;
  visited = 0;
  private readonly files = new Map<string, { text: string; schema: Schema }>();

  constructor(private readonly readFile: ReadFile) {}

  /** False when the ref names no file that can be read. */
  add(ref: SchemaRef): boolean {
    const ownPath = typeof ref === 'string' ? projectPath(ref) : null;
    if (typeof ref !== 'string') assertSchema(ref);
    const read: ReadSchema = (path, draft) => {
      const file = this.parsed(path, draft);
      if (file) this.bundle[typeof ref === 'string' && path === ownPath ? ref : path] = file.text;
      return file?.schema;
    };
    const linked = link(ref, read);
    if (!linked) return false;
    this.bytes += textOf(linked).length;
    this.visited += linked.visited;
    assertCompiles(linked);
    return true;
  }

  private parsed(path: string, draft?: Draft): { text: string; schema: Schema } | undefined {
    if (!this.files.has(path)) {
      const file = this.readFile(path);
      if (file) this.files.set(path, { text: file.text, schema: parseSchemaFile(file, draft) });
    }
    return this.files.get(path);
  }
}
