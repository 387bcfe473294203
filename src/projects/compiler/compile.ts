import { DEFAULT_ENVIRONMENT } from '../../access/pure.js';
import { suggest } from '../../platform/pure.js';
import { build, type Built } from '../artifacts/build.js';
import { COMPILER_VERSION, type SchemaBundle } from '../artifacts/formats.js';
import { hydrateFrom, type Hydrated } from '../artifacts/hydrate.js';
import type { ProjectGraph } from '../graph/graph.js';
import { captureSchemas } from '../schemas/collect.js';
import { checkGraph, checkLoopsHaveModels } from './check-graph.js';
import { NameCheck } from './check-names.js';
import { loadResources } from './load.js';
import { isYaml, ProjectFiles, projectPath } from './project-files.js';
import { Report } from './report.js';
import { resolveGraph } from './resolve.js';

export interface Project {
  graph: ProjectGraph;
  schemas: SchemaBundle;
  warnings: string[];
  /** The environments that it has an overlay for. */
  overlays: string[];
}

/** Files by their path from the project's root. */
export type ProjectSource = ReadonlyMap<string, Uint8Array> | Record<string, string | Uint8Array>;

/** Load, fill defaults, lay over, validate. It throws every fault at once, and touches no disk or network. */
export function loadProject(source: ProjectSource, environment = DEFAULT_ENVIRONMENT): Project {
  const files = new ProjectFiles(
    source instanceof Map ? source : bytesOf(source as Record<string, string | Uint8Array>),
  );
  const report = new Report();
  const resources = loadResources(files, report);
  const graph = resolveGraph(resources, environment, report);
  new NameCheck(resources, graph, report).run();
  // A Project that is at fault gives no defaults, which is no fault of its agents.
  if (resources.Project.get(graph.name)) checkLoopsHaveModels(graph, report);
  checkGraph(graph, report);
  const schemas = captureSchemas(graph, files.read, report, (site, path) =>
    report.fault(site, 'SCHEMA_NOT_FOUND', `There is no file "${path}". ${adviceOn(path, files)}`),
  );
  report.throwFaults();
  return { graph, schemas, warnings: report.warnings, overlays: [...resources.Environment.keys()] };
}

export function buildProject({ graph, schemas, warnings }: Project, environment: string): Built {
  return { ...build(graph, environment, COMPILER_VERSION, schemas), warnings };
}

/** The snapshot that these files would give a run, with no database. */
export function hydrateProject(source: ProjectSource, environment = DEFAULT_ENVIRONMENT): Hydrated {
  return hydrateFrom(buildProject(loadProject(source, environment), environment));
}

function adviceOn(schemaPath: string, { paths }: ProjectFiles): string {
  const others = paths.filter((path) => !isYaml(path));
  const choices = others.length > 0 ? ` ${suggest(projectPath(schemaPath) ?? schemaPath, others)}` : '';
  return `A path starts at the project's folder, and leads to a file that is not ignored.${choices}`;
}

function bytesOf(files: Record<string, string | Uint8Array>): Map<string, Uint8Array> {
  return new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));
}
