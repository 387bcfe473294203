import type { JsonObject } from '../../platform/pure.js';
import type { ParamField } from './field.js';

/** PARAMS for a reader of JSON Schema. What that cannot say is left to the check at dispatch. */
export function jsonSchemaOf(fields: readonly ParamField[]): JsonObject {
  const isNeeded = (field: ParamField): boolean =>
    field.required === true && !field.show_if && (field.default ?? null) === null;
  return {
    type: 'object',
    properties: Object.fromEntries(fields.map((field) => [field.name, propertyOf(field)])),
    required: fields.filter(isNeeded).map(({ name }) => name),
    additionalProperties: false,
  };
}

function propertyOf(field: ParamField): JsonObject {
  const { type, label, help, show_if, required_if, validation = {} } = field;
  const notes = [
    help,
    type === 'file' && 'The id of a file that was uploaded with POST /files.',
    show_if && `Used only when: ${JSON.stringify(show_if)}`,
    required_if && `Required when: ${JSON.stringify(required_if)}`,
  ];
  const numeric = (bound: unknown): number | undefined => (typeof bound === 'number' ? bound : undefined);
  const property = {
    type: typeOf(field),
    title: label,
    description: notes.filter(Boolean).join(' ') || undefined,
    format: type === 'date' ? 'date' : undefined,
    enum: validation.options?.map(({ value }) => value),
    default: type === 'date' && field.default === 'today' ? undefined : (field.default ?? undefined),
    minimum: numeric(validation.min),
    maximum: numeric(validation.max),
    minLength: validation.minLength,
    maxLength: validation.maxLength,
  };
  return Object.fromEntries(
    Object.entries(property).filter(([, value]) => value !== undefined),
  ) as JsonObject;
}

/** Some models refuse an `enum` that has no type. */
function typeOf({ type, validation }: ParamField): string | undefined {
  if (type !== 'enum') return type === 'date' || type === 'file' ? 'string' : type;
  const types = new Set(validation?.options?.map(({ value }) => typeof value));
  return types.size === 1 ? [...types].join() : undefined;
}
