import { isRecord, type Json, type JsonObject } from '../../platform/pure.js';

export type Schema = JsonObject | boolean;

/** Keywords whose value is a schema or a list of them. */
const DIRECT = new Set(
  `additionalItems additionalProperties allOf anyOf contains else if items not oneOf prefixItems propertyNames then
   unevaluatedItems unevaluatedProperties`.split(/\s+/),
);
/** Keywords whose value holds schemas by name. */
const NAMED = new Set(
  '$defs definitions dependencies dependentSchemas patternProperties properties'.split(' '),
);

/** These depend on which other keywords there are, at any depth. */
export const UNEVALUATED = ['unevaluatedProperties', 'unevaluatedItems'];

export const isObjectSchema = (value: unknown): value is JsonObject => isRecord(value);
export const isSchema = (value: unknown): value is Schema => typeof value === 'boolean' || isRecord(value);

/**
 * A copy of the schema, with each schema directly inside it replaced. Data, such as a `const`, is left
 * alone.
 */
export function mapSubschemas(schema: JsonObject, replace: (inner: Schema) => Schema): JsonObject {
  const one = (value: Json): Json => (isSchema(value) ? replace(value) : value);
  const mapped = (keyword: string, value: Json): Json => {
    if (DIRECT.has(keyword)) return Array.isArray(value) ? value.map(one) : one(value);
    if (!NAMED.has(keyword) || !isObjectSchema(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, one(inner)]));
  };
  return Object.fromEntries(
    Object.entries(schema).map(([keyword, value]) => [keyword, mapped(keyword, value)]),
  );
}

export function subschemasOf(schema: JsonObject): Schema[] {
  const found: Schema[] = [];
  for (const keyword in schema) {
    const value = schema[keyword];
    const isTable = NAMED.has(keyword) && isObjectSchema(value);
    if (!isTable && !DIRECT.has(keyword)) continue;
    for (const inner of isTable ? Object.values(value) : Array.isArray(value) ? value : [value])
      if (isSchema(inner)) found.push(inner);
  }
  return found;
}

/** Whether the schema has one of the keywords, at any depth. */
export function uses(schema: Schema, keywords: string[]): boolean {
  if (!isObjectSchema(schema)) return false;
  return (
    keywords.some((keyword) => keyword in schema) ||
    subschemasOf(schema).some((inner) => uses(inner, keywords))
  );
}

export function without(schema: JsonObject, keywords: ReadonlySet<string>): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => !keywords.has(keyword)));
}

/** The keys that a JSON pointer is made of. */
export function keysOf(pointer: string): string[] {
  return pointer
    .split('/')
    .slice(1)
    .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}
