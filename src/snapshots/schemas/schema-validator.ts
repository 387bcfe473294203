import type { ErrorObject, ValidateFunction } from 'ajv';
import { messageOf, type Fault, type Json } from '../../platform/index.js';
import type { SchemaBundle } from '../artifacts/formats.js';
import type { SchemaRef } from '../graph/graph.js';
import { projectPath } from '../project/project-files.js';
import { compileSchema, withinTimeLimit } from './compile-schema.js';
import { link, type Linked } from './link.js';
import { keysOf, type Schema } from './subschemas.js';

const MAX_FAULTS = 20;

/** How faults speak of the value that is checked. */
export interface Subject {
  code: string;
  /** Such as `params`. */
  name: string;
}

/** Checks values against the schemas that one snapshot pinned. Each is compiled when it is first needed. */
export class SchemaValidator {
  private readonly texts: Map<string | null, string>;
  private readonly files = new Map<string, Schema>();
  private readonly links = new Map<SchemaRef, Linked | null>();
  private readonly compiled = new Map<Linked, ValidateFunction>();

  constructor(bundle: SchemaBundle) {
    this.texts = new Map(Object.entries(bundle).map(([ref, text]) => [projectPath(ref), text]));
  }

  /** What is wrong with the value. With no schema, or a file that was missing at apply, nothing is. */
  check(ref: SchemaRef | undefined, value: Json, subject: Subject): Fault[] {
    const linked = this.linked(ref);
    if (!linked) return [];
    try {
      const validate = this.compiled.get(linked) ?? compileSchema(linked);
      this.compiled.set(linked, validate);
      if (withinTimeLimit(() => validate(value))) return [];
      return (validate.errors ?? []).slice(0, MAX_FAULTS).map((error) => faultOf(error, subject));
    } catch (error) {
      // It may have been stopped halfway. A value that cannot be checked does not pass.
      this.compiled.delete(linked);
      return [
        {
          code: subject.code,
          message: `${subject.name} cannot be checked against its schema. ${messageOf(error)}`,
        },
      ];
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

  private file(path: string): Schema | undefined {
    const text = this.texts.get(path);
    if (text !== undefined && !this.files.has(path)) this.files.set(path, JSON.parse(text) as Schema);
    return this.files.get(path);
  }
}

function faultOf({ instancePath, keyword, params, message }: ErrorObject, { code, name }: Subject): Fault {
  const { missingProperty, additionalProperty, unevaluatedProperty, allowedValues } = params as Record<
    string,
    Json | undefined
  >;
  const keys = keysOf(instancePath);
  const member = missingProperty ?? additionalProperty ?? unevaluatedProperty;
  if (typeof member === 'string') keys.push(member);
  let problem = message;
  if (member !== undefined || keyword === 'false schema')
    problem = missingProperty === undefined ? 'is not allowed' : 'is required';
  if (allowedValues) problem = `must be one of ${JSON.stringify(allowedValues).slice(0, 300)}`;
  return { code, message: `${[name, ...keys].join('.')} ${problem}.`, field: keys.join('.') || name };
}
