import type { ParamField, Scalar } from '../../../../src/versions/params/field.js';

/** A field that is marked `json` is typed as text, and sent as the value that the text stands for. */
export type FormField = ParamField & { json?: boolean };

interface Schema {
  type?: unknown;
  title?: string;
  description?: string;
  format?: string;
  default?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  required?: string[];
}

const isScalar = (value: unknown): value is Scalar => ['string', 'number', 'boolean'].includes(typeof value);

/** A field for each property of a JSON Schema, or null if it names none. The server checks the rest of its rules. */
export function fieldsOf(schema: unknown): FormField[] | null {
  const { properties = {}, required = [] } = (schema ?? {}) as Schema;
  const fields = Object.entries(properties).map(([name, property]) => ({
    name,
    label: property.title ?? name,
    help: property.description,
    required: required.includes(name),
    ...inputOf(property),
  }));
  // A snapshot does not keep the order that they were written in.
  return fields.length > 0 ? fields.sort((a, b) => Number(b.required) - Number(a.required)) : null;
}

function inputOf(schema: Schema): Pick<FormField, 'type' | 'default' | 'validation' | 'json'> {
  const { type, format, enum: options, default: fallback } = schema;
  const plain = { default: isScalar(fallback) ? fallback : undefined };
  if (options?.every(isScalar))
    return { ...plain, type: 'enum', validation: { options: options.map((value) => ({ value })) } };
  if (type === 'string' && format === 'date') return { ...plain, type: 'date' };
  if (type === 'string' || type === 'number' || type === 'integer' || type === 'boolean')
    return { ...plain, type };
  return { type: 'string', json: true, default: JSON.stringify(fallback) };
}
