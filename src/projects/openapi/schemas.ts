import { RE2JS } from 're2js';
import { isRecord, type Json, type JsonObject } from '../../platform/pure.js';
import { mapSubschemas, type Schema } from '../schemas/subschemas.js';
import { listOf, objectOf, textIn, unusable, type Description } from './description.js';

/** YAML's aliases can make a small file endless. */
const MAX_SUBSCHEMAS = 10_000;
const MAX_DEPTH = 200;
const MAX_SUMMARY_LENGTH = 200;

const NUMBERS =
  'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains'.split(
    ' ',
  );
/** What says something about a value. The rest, such as examples, would only make the file long. */
const KEPT = new Set([
  ...NUMBERS,
  ...`description type enum const default format pattern uniqueItems required dependentRequired dependentSchemas
      properties patternProperties additionalProperties propertyNames items prefixItems contains
      allOf anyOf oneOf not if then else unevaluatedProperties unevaluatedItems`.split(/\s+/),
]);

/** The first line of a text, and of a long one its first sentence. */
export function summaryOf(text: Json | undefined): string | undefined {
  const [line = ''] = textIn(text)
    .trim()
    .split(/\s*[\r\n]/, 1);
  const short = line.length > MAX_SUMMARY_LENGTH ? (/^.*?\.(?= )/.exec(line)?.[0] ?? line) : line;
  return short || undefined;
}

/** Writes the schemas of one operation in JSON Schema 2020-12, and collects those that they refer to. */
export class SchemaWriter {
  readonly definitions: Record<string, Schema> = {};
  private readonly names = new Map<string, string>();
  private count = 0;

  constructor(
    private readonly description: Description,
    private readonly note: (text: string) => void,
  ) {}

  write(given: Json | undefined, depth = 0): Schema {
    if (typeof given === 'boolean') return given;
    this.spend(depth);
    const source = objectOf(given);
    const kept = Object.fromEntries(Object.entries(source).filter(([keyword]) => KEPT.has(keyword)));
    const schema = mapSubschemas(kept, (inner) => this.write(inner, depth + 1));
    if (typeof source.$ref === 'string') schema.$ref = `#/$defs/${this.define(source.$ref, depth)}`;
    const { description, required, pattern, oneOf, ...rest } = withExactBounds(schema);
    const written = {
      description: summaryOf(description),
      ...rest,
      required: Array.isArray(required) ? this.requiredOf(source) : undefined,
      pattern: this.patternOf(pattern),
      // Descriptions often list choices that overlap, and tell them apart by a discriminator or not at all.
      ...(oneOf && (rest.anyOf ? { allOf: [...listOf(rest.allOf), { anyOf: oneOf }] } : { anyOf: oneOf })),
    };
    const whole = Object.fromEntries(
      Object.entries(written).filter(([, value]) => value !== undefined),
    ) as JsonObject;
    return source.nullable === true ? orNull(whole) : whole;
  }

  /** A property that only the server writes is required only in answers. */
  requiredOf({ required, properties }: JsonObject): string[] | undefined {
    const names = [...new Set(listOf(required).map(textIn))].filter(
      (name) => this.description.resolve(objectOf(properties)[name]).readOnly !== true,
    );
    return names.length > 0 ? names : undefined;
  }

  spend(depth: number): void {
    if (++this.count > MAX_SUBSCHEMAS || depth > MAX_DEPTH)
      throw unusable('Its schema is too large, or holds itself.');
  }

  private define(ref: string, depth: number): string {
    const known = this.names.get(ref);
    if (known) return known;
    const stem = (ref.split('/').at(-1) ?? '').replace(/[^\w.-]|^_|^$/g, '-');
    const name = Object.hasOwn(this.definitions, stem) ? `${stem}-${this.names.size}` : stem;
    this.names.set(ref, name);
    this.definitions[name] = true;
    this.definitions[name] = this.write(this.description.target(ref), depth + 1);
    return name;
  }

  private patternOf(pattern: Json | undefined): string | undefined {
    if (typeof pattern !== 'string') return undefined;
    try {
      RE2JS.compile(RE2JS.translateRegExp(pattern));
      return pattern;
    } catch {
      this.note(`The pattern ${pattern} is not checked, since it cannot run in linear time.`);
      return undefined;
    }
  }
}

/** OpenAPI 3.0 says with a flag that a bound is exclusive. A bound past 2^53 has been rounded, and only spells out the type. */
function withExactBounds(schema: JsonObject): Partial<JsonObject> {
  const bounds: Partial<JsonObject> = { ...schema };
  for (const [bound, flag] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (bounds[flag] === true) Object.assign(bounds, { [flag]: bounds[bound], [bound]: undefined });
  }
  for (const keyword of NUMBERS) {
    const value = bounds[keyword];
    // Whatever else is no number stays, and is refused with the schema.
    if (value === false || (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER))
      delete bounds[keyword];
  }
  return bounds;
}

function orNull(schema: JsonObject): JsonObject {
  const { description, ...rest } = schema;
  if (['$ref', 'allOf', 'anyOf', 'not'].some((keyword) => keyword in rest) || isRecord(rest.if))
    return { ...(description && { description }), anyOf: [rest, { type: 'null' }] };
  return {
    ...schema,
    ...(schema.type && { type: [...new Set([schema.type, 'null'].flat())] }),
    ...(schema.enum && { enum: [...new Set([...listOf(schema.enum), null])] }),
  };
}
