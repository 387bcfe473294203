import type { ErrorObject } from 'ajv';
import { RE2JSException } from 're2js';
import { DomainError, messageOf, type Fault, type Json } from '../../platform/pure.js';
import { compileWith } from './drafts.js';
import type { Linked } from './link.js';
import { isObjectSchema, keysOf, subschemasOf, type Schema } from './subschemas.js';

const MAX_EXPANDED = 1_000_000;
const MAX_FAULTS = 20;
const MAX_PLAIN_SUBSCHEMAS = 100;
const PLAIN = new Set(
  `title description default type properties required additionalProperties items const
   minimum maximum minLength maxLength minItems maxItems`.split(/\s+/),
);
/** Keywords that judge the very value that their schema does, and not a part of it. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas', 'dependencies'];

/** How faults speak of the value that is checked. */
export interface Subject {
  code: string;
  /** Such as `params`. */
  name: string;
}

/** What is wrong with a value. Neither compiling one nor calling it has a bound on its time. */
export type Check = (value: Json, subject: Subject) => Fault[];

export function compileCheck({ document, draft }: Pick<Linked, 'document' | 'draft'>): Check {
  try {
    assertBounded(document);
    const validate = compileWith(draft, document);
    return (value, subject) => {
      const errors = validate(value) ? [] : (validate.errors ?? []);
      validate.errors = null;
      return errors.slice(0, MAX_FAULTS).map((error) => faultOf(error, subject));
    };
  } catch (error) {
    if (error instanceof DomainError) throw error;
    const advice =
      error instanceof RE2JSException
        ? ' Patterns run in linear time, so they have no look-around or back-reference.'
        : '';
    throw new DomainError('SCHEMA_INVALID', `${messageOf(error)}.${advice}`);
  }
}

/** For a schema that its meta-schema has passed. Most are too plain to fail, and compiling is half of a plan's time. */
export function assertCompiles(linked: Linked): void {
  if (linked.visited > MAX_PLAIN_SUBSCHEMAS || !isPlain(linked.document)) compileCheck(linked);
}

function isPlain(schema: Schema): boolean {
  if (!isObjectSchema(schema)) return true;
  return Object.keys(schema).every((keyword) => PLAIN.has(keyword)) && subschemasOf(schema).every(isPlain);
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

/** Refuses references that multiply, and ones that come back round without going into the value. */
function assertBounded(document: Schema): void {
  if (!isObjectSchema(document)) return;
  const definitions = (document.$defs ?? {}) as Record<string, Schema>;
  const expand = (inPlaceOnly: boolean): ((schema: Schema) => number) => {
    const sizes = new Map<Schema, number | null>();
    return function sizeOf(schema: Schema): number {
      if (!isObjectSchema(schema)) return 1;
      const known = sizes.get(schema);
      if (known === null && inPlaceOnly)
        throw new DomainError('SCHEMA_INVALID', 'Its references go round in a circle.');
      if (known !== undefined) return known ?? 1;
      sizes.set(schema, null);
      const { $ref, $defs: _, ...own } = schema;
      const inner = subschemasOf(
        inPlaceOnly ? Object.fromEntries(IN_PLACE.map((key) => [key, own[key] ?? null])) : own,
      );
      if (typeof $ref === 'string') inner.push(definitions[$ref.slice('#/$defs/'.length)] ?? document);
      const size = inner.reduce((sum, part) => sum + sizeOf(part), 1);
      sizes.set(schema, size);
      return size;
    };
  };
  [document, ...Object.values(definitions)].forEach(expand(true));
  if (expand(false)(document) <= MAX_EXPANDED) return;
  throw new DomainError('LIMIT_EXCEEDED', `Its references multiply to more than ${MAX_EXPANDED} schemas.`);
}
