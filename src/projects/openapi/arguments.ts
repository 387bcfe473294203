import type { Json, JsonObject } from '../../platform/pure.js';
import type { Schema } from '../schemas/subschemas.js';
import { listOf, objectOf, textIn, type Description } from './description.js';
import { SchemaWriter, summaryOf } from './schemas.js';

const SCALARS = ['string', 'number', 'integer', 'boolean', 'null'];

export interface Body {
  format: 'json' | 'form';
  schema: Json | undefined;
  required: boolean;
}

/**
 * The one schema of an operation's arguments, in which the parts of its path, its query and the fields of its body
 * stand side by side. It refuses a name that the description does not have, unless the body takes any.
 */
export class ArgumentsSchema {
  private readonly writer: SchemaWriter;
  private readonly properties = new Map<string, Schema>();
  private readonly required = new Set<string>();
  private readonly conditions: JsonObject[] = [];
  /** Those that a query or a form spells with brackets, as in `metadata[order]`. */
  private readonly bracketed = new Set<string>();
  private isOpen = false;

  constructor(
    private readonly description: Description,
    note: (text: string) => void,
  ) {
    this.writer = new SchemaWriter(description, note);
  }

  has(name: string): boolean {
    return this.properties.has(name);
  }

  addParameter(name: string, parameter: JsonObject): void {
    const { type } = this.description.resolve(parameter.schema);
    const isInPath = parameter.in === 'path';
    const isList = [type].flat().includes('array');
    const isJoined =
      isList && (isInPath || parameter.explode === false || /Delimited/.test(textIn(parameter.style)));
    const isDeep = parameter.style === 'deepObject';
    // Each property of such an object is a field of the query.
    if (type === 'object' && !isInPath && !isDeep && parameter.explode !== false)
      return void (this.isOpen = true);
    const given = isDeep ? {} : isJoined || type === 'object' ? { type: 'string' } : parameter.schema;
    const about = summaryOf(parameter.description);
    const schema = this.writer.write(given);
    this.properties.set(
      name,
      about && typeof schema === 'object' ? { ...schema, description: about } : schema,
    );
    if (isDeep || (isList && !isJoined)) this.bracketed.add(name);
    if (isInPath || (parameter.required === true && !isDeep)) this.required.add(name);
  }

  addBody(body: Body): void {
    const known = this.properties.size;
    const { properties, required, allOf } = this.fieldsOf(body.schema, body, 0);
    for (const [name, schema] of Object.entries(objectOf(properties)))
      this.properties.set(name, schema as Schema);
    for (const name of listOf(required)) this.required.add(textIn(name));
    this.conditions.push(...listOf(allOf).map(objectOf));
    if (this.properties.size === known) this.isOpen = true;
  }

  toSchema(): JsonObject {
    const { definitions } = this.writer;
    const stems = [...this.bracketed].map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
    return {
      type: 'object',
      ...(this.required.size > 0 && { required: [...this.required] }),
      ...(this.properties.size > 0 && { properties: Object.fromEntries(this.properties) }),
      ...(stems.length > 0 && { patternProperties: { [`^(${stems.join('|')})\\[`]: true } }),
      additionalProperties: this.isOpen,
      ...(this.conditions.length > 0 && { allOf: this.conditions }),
      ...(Object.keys(definitions).length > 0 && { $defs: definitions }),
    };
  }

  /** What a body's schema says of its fields. What it says of all others must not fall on the path and the query. */
  private fieldsOf(given: Json | undefined, body: Body, depth: number): JsonObject {
    this.writer.spend(depth);
    const properties = new Map<string, Schema>();
    const [required, conditions] = [new Set<string>(), [] as JsonObject[]];
    for (const part of this.partsOf(given, depth)) {
      if (part.additionalProperties || part.patternProperties) this.isOpen = true;
      for (const [name, field] of Object.entries(objectOf(part.properties))) {
        const isNested = body.format === 'form' && !this.isScalar(field);
        const schema = this.writer.write(
          isNested ? { description: objectOf(field).description ?? null } : field,
        );
        const earlier = properties.get(name);
        properties.set(name, earlier === undefined ? schema : { allOf: [earlier, schema] });
        if (isNested) this.bracketed.add(name);
      }
      for (const name of this.writer.requiredOf(part) ?? []) required.add(name);
      for (const choices of [part.oneOf, part.anyOf]) {
        const objects = listOf(choices).filter((choice) => takesObject(this.description.resolve(choice)));
        if (objects.length > 0)
          conditions.push({ anyOf: objects.map((each) => this.fieldsOf(each, body, depth + 1)) });
      }
    }
    for (const name of [...properties.keys(), ...required])
      if (!this.has(name)) this.properties.set(name, {});
    const needed = body.required ? [...required].filter((name) => !this.bracketed.has(name)) : [];
    return {
      ...(needed.length > 0 && { required: needed }),
      ...(properties.size > 0 && { properties: Object.fromEntries(properties) }),
      ...(conditions.length > 0 && { allOf: conditions }),
    };
  }

  /** A schema, and all that it has to fit as well. */
  private partsOf(given: Json | undefined, depth: number): JsonObject[] {
    this.writer.spend(depth);
    const schema = objectOf(given);
    const others = typeof schema.$ref === 'string' ? [this.description.target(schema.$ref)] : [];
    return [schema, ...[...others, ...listOf(schema.allOf)].flatMap((each) => this.partsOf(each, depth + 1))];
  }

  private isScalar(field: Json): boolean {
    return [this.description.resolve(field).type].flat().every((type) => SCALARS.includes(textIn(type)));
  }
}

export const takesObject = ({ type = 'object' }: JsonObject): boolean => [type].flat().includes('object');
