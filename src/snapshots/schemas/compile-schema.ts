import { createContext, Script } from 'node:vm';
import type { ValidateFunction } from 'ajv';
import { RE2JSException } from 're2js';
import { DomainError, hasCode, messageOf } from '../../platform/index.js';
import { newCompiler } from './drafts.js';
import type { Linked } from './link.js';
import { isObjectSchema, subschemasOf, type Schema } from './subschemas.js';

const MAX_EXPANDED = 1_000_000;
const TIME_LIMIT_MS = 3000;
/** Keywords that judge the very value that their schema does, and not a part of it. */
const IN_PLACE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas', 'dependencies'];

const context = createContext({ work: undefined });
const script = new Script('work()');

/**
 * The last resort against a schema and a value that are slow together. Only `vm` can stop code that never
 * yields.
 */
export function withinTimeLimit<T>(work: () => T): T {
  context.work = work;
  try {
    return script.runInContext(context, { timeout: TIME_LIMIT_MS }) as T;
  } catch (error) {
    if (!hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) throw error;
    throw new DomainError(
      'LIMIT_EXCEEDED',
      `It takes longer than the limit of ${TIME_LIMIT_MS / 1000} seconds.`,
    );
  } finally {
    context.work = undefined;
  }
}

export function compileSchema({ document, draft }: Linked): ValidateFunction {
  try {
    return withinTimeLimit(() => {
      assertBounded(document);
      return newCompiler(draft).compile(document);
    });
  } catch (error) {
    if (error instanceof DomainError) throw error;
    const advice =
      error instanceof RE2JSException
        ? ' Patterns run in linear time, so they have no look-around or back-reference.'
        : '';
    throw new DomainError('SCHEMA_INVALID', `${messageOf(error)}.${advice}`);
  }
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
