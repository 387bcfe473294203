import {
  LoopShare,
  MachineFault,
  messageOf,
  SideProcesses,
  type Fault,
  type Json,
  type TaskLimit,
} from '../../platform/pure.js';
import type { SchemaBundle } from '../artifacts/formats.js';
import { projectPath } from '../compiler/project-files.js';
import type { SchemaRef } from '../graph/graph.js';
import { compileCheck, type Check, type Subject } from './compile-check.js';
import { link, textOf, type Linked } from './link.js';
import type { SchemaTasks } from './side-main.js';
import type { Schema } from './subschemas.js';

const LIMIT: TaskLimit = { seconds: 5, explain: (limit) => `That takes more than the limit of ${limit}.` };

const share = new LoopShare();
const processes = new SideProcesses<SchemaTasks>(import.meta.filename, 'side-main');

/** Checks values against the schemas that one snapshot pinned. Each is compiled when it is first needed. */
export class SchemaValidator {
  private readonly texts: Map<string | null, string>;
  private readonly files = new Map<string, Schema>();
  private readonly links = new Map<SchemaRef, Linked | null>();
  private readonly compiled = new Map<Linked, Check>();

  /** One `owner`'s slow checks hold up no other's. */
  constructor(
    bundle: SchemaBundle,
    private readonly owner = '',
  ) {
    this.texts = new Map(Object.entries(bundle).map(([ref, text]) => [projectPath(ref), text]));
  }

  /** What is wrong with the value. With no schema, or a file that was missing at apply, nothing is. */
  async check(ref: SchemaRef | undefined, value: Json, subject: Subject): Promise<Fault[]> {
    const linked = this.linked(ref);
    if (!linked) return [];
    try {
      return await share.run(
        this.owner,
        () => this.checkHere(linked, value, subject),
        () => processes.run('check', [textOf(linked), JSON.stringify(value), subject], LIMIT),
      );
    } catch (error) {
      if (error instanceof MachineFault) throw error;
      const message = `${subject.name} cannot be checked against its schema. ${messageOf(error)}`;
      return [{ code: subject.code, message }];
    }
  }

  /** The schema as one document, with all that it refers to under `$defs`. Null when there is none. */
  document(ref: SchemaRef | undefined): Schema | null {
    return this.linked(ref)?.document ?? null;
  }

  linked(ref: SchemaRef | undefined): Linked | null {
    if (ref === undefined) return null;
    if (!this.links.has(ref))
      this.links.set(
        ref,
        link(ref, (path) => this.file(path)),
      );
    return this.links.get(ref) ?? null;
  }

  private checkHere(linked: Linked, value: Json, subject: Subject): Fault[] {
    const check = this.compiled.get(linked) ?? compileCheck(linked);
    // Patterns keep caches, so one that is stopped halfway is not used again.
    this.compiled.delete(linked);
    const faults = check(value, subject);
    this.compiled.set(linked, check);
    return faults;
  }

  private file(path: string): Schema | undefined {
    const text = this.texts.get(path);
    if (text !== undefined && !this.files.has(path)) this.files.set(path, JSON.parse(text) as Schema);
    return this.files.get(path);
  }
}
