import { z } from 'zod';
import { closedObject, DomainError, isRecord, suggest, type Place } from '../../platform/pure.js';
import type { Kind, Site } from '../graph/sites.js';
import { name as anyName, part } from './fields.js';
import { parseWith } from './parse.js';
import { isYaml, projectPath, type ProjectFiles } from './project-files.js';
import type { Report } from './report.js';
import { SPECS, type Specs } from './specs.js';
import { YamlReader, type YamlDocument } from './yaml.js';

export const API_VERSION = 'agentic.dev/v0';

const KINDS = Object.keys(SPECS) as Kind[];
const envelope = closedObject({
  apiVersion: z.literal(API_VERSION),
  kind: z.enum(KINDS),
  metadata: closedObject({ name: anyName }),
  spec: z.unknown().optional(),
});

/** A project's resources as they were written. One that is there but at fault is null. */
export type Resources = { [K in Kind]: Map<string, Specs[K] | null> } & {
  /** Names seen in text that could not be read. A reference to one is given the benefit of the doubt. */
  unread: Set<string>;
};

/** Reads the root file and all that it imports. */
export function loadResources(files: ProjectFiles, report: Report): Resources {
  return new Loader(files, report).load();
}

class Loader {
  private readonly yaml: YamlReader;
  private readonly definedIn = new Map<string, Place>();
  private readonly imports: unknown[] = [];
  private readonly resources = {
    ...Object.fromEntries(KINDS.map((kind) => [kind, new Map()])),
    unread: new Set(),
  } as Resources;

  constructor(
    private readonly files: ProjectFiles,
    private readonly report: Report,
  ) {
    this.yaml = new YamlReader(report);
  }

  load(): Resources {
    const root = this.rootFile();
    this.loadFile(root);
    const [name] = this.resources.Project.keys();
    if (name === undefined) {
      this.report.throwFaults();
      throw new DomainError('PROJECT_NOT_FOUND', `${root} needs a resource with "kind: Project".`, {
        file: root,
        line: 1,
      });
    }
    const loaded = new Set([root]);
    for (const [index, written] of this.imports.entries()) {
      if (typeof written !== 'string') continue;
      for (const file of this.filesOf(written, { kind: 'Project', name, path: ['imports', index] })) {
        if (loaded.has(file)) continue;
        loaded.add(file);
        this.loadFile(file);
      }
    }
    for (const file of this.files.paths.filter((path) => isYaml(path) && !loaded.has(path))) {
      if (this.files.mentions(file, API_VERSION))
        this.report.warnings.push(`${file} has no effect, since ${root} does not import it.`);
    }
    return this.resources;
  }

  private rootFile(): string {
    const [root, twin] = this.files.paths.filter((path) => /^project\.ya?ml$/i.test(path));
    if (!root)
      throw new DomainError('PROJECT_NOT_FOUND', 'There is no project.yaml at the top of the files.');
    if (twin)
      throw new DomainError('DUPLICATE_RESOURCE', `Keep only one of ${root} and ${twin}.`, { file: twin });
    return root;
  }

  private filesOf(written: string, site: Site): string[] {
    const path = projectPath(written);
    const found = path === null ? [] : this.files.imported(path);
    if (found.length > 0) return found;
    const advice =
      path === null ? "Keep it inside the project's folder." : suggest(path, this.files.paths.filter(isYaml));
    this.report.fault(
      site,
      'IMPORT_NOT_FOUND',
      `"${written}" is no file, and no folder with YAML files. ${advice}`,
    );
    return found;
  }

  private loadFile(path: string): void {
    const file = this.report.attempt(() => this.files.read(path));
    if (!file) return;
    const documents = this.yaml.read(file);
    if (documents.length === 0) this.report.warnings.push(`${path} is imported, but it holds no resource.`);
    let allRead = true;
    for (const document of documents) {
      if (!document || !this.add(document)) allRead = false;
    }
    if (allRead) return;
    for (const [, name = ''] of file.text.matchAll(/\bname: +["']?([\w.-]+)/g))
      this.resources.unread.add(name);
  }

  /** False when the document does not even say what it is. */
  private add({ value, locate }: YamlDocument): boolean {
    const head = parseWith(envelope, value, ({ path, code, message }) =>
      this.report.add({
        code,
        message: `${path.map(String).join('.') || 'The document'}: ${message}`,
        ...locate(path),
      }),
    );
    if (!head || !isRecord(value)) return false;
    const {
      kind,
      metadata: { name },
    } = head;
    const place = locate(['metadata', 'name']);
    const key = kind === 'Project' ? 'A Project' : `${kind} "${name}"`;
    const first = this.definedIn.get(key);
    if (first) {
      this.report.add({
        code: 'DUPLICATE_RESOURCE',
        message: `${key} is already on line ${first.line}${first.file === place.file ? '' : ` of ${first.file}`}.`,
        ...place,
      });
      return true;
    }
    this.definedIn.set(key, place);
    if (kind === 'Tool' && !part.safeParse(name).success) {
      this.report.add({ code: 'INVALID_FIELD', message: `${key}: The name of a tool has no dot.`, ...place });
    }
    this.report.register(kind, name, locate);
    // The imports are followed even when the rest of the Project is at fault.
    if (kind === 'Project' && isRecord(value.spec))
      this.imports.push(...[value.spec.imports].flat().slice(0, 10_000));
    const spec = parseWith<unknown>(SPECS[kind], value.spec, ({ path, code, message }) =>
      this.report.fault({ kind, name, path }, code, message),
    );
    (this.resources[kind] as Map<string, unknown>).set(name, spec ?? null);
    return true;
  }
}

/** The resources of one kind that could be read. */
export function* soundOnes<K extends Kind>(resources: Resources, kind: K): Generator<[string, Specs[K]]> {
  for (const [name, spec] of resources[kind] as Map<string, Specs[K] | null>) if (spec) yield [name, spec];
}
