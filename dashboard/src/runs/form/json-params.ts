// The way between a form and the same params as JSON. Neither direction drops or alters a value.
import type { Scalar } from '../../../../src/versions/params/field';
import { todayUtc } from '../../../../src/versions/params/resolve';
import { checkValue } from '../../../../src/versions/params/value';
import { pretty } from '../../ui/format';
import { parseJson } from '../../ui/json-field';
import type { FormField } from './schema-fields';

export type Typed = Record<string, Scalar>;

/** `values` are those that are in order. What is faulty or half typed goes along as text, to be finished there. */
export function toJson(fields: readonly FormField[], typed: Typed, values: Typed): string {
  const known = new Map([...Object.entries(typed), ...Object.entries(values)]);
  const entries = fields.flatMap(({ name, label, json }): [string, unknown][] => {
    const value = known.get(name) ?? '';
    return value === '' ? [] : [[name, json ? jsonOrText(label, `${value}`) : value]];
  });
  return pretty(Object.fromEntries(entries));
}

/** Throws if the form cannot hold all of it. */
export function fromJson(fields: readonly FormField[], text: string): Typed {
  const params = parseJson('Params', text) ?? {};
  if (typeof params !== 'object' || Array.isArray(params))
    throw new Error('The params must be a JSON object.');
  const entries = Object.entries(params).map(([name, value]: [string, unknown]): [string, Scalar] => {
    const field = fields.find((each) => each.name === name);
    const shown = field && asShown(field, value);
    if (shown !== undefined) return [name, shown];
    const cause = field ? `cannot show this value of "${name}"` : `has no field "${name}"`;
    throw new Error(`The form ${cause}. Change it, or go on in JSON.`);
  });
  return Object.fromEntries(entries);
}

function asShown(field: FormField, value: unknown): Scalar | undefined {
  if (field.json) return pretty(value);
  if (typeof value === 'object' || value === '') return undefined;
  if (field.type !== 'enum' && field.type !== 'boolean') return value as Scalar;
  const checked = checkValue(field, value, todayUtc());
  return checked.problem === undefined ? checked.value : undefined;
}

function jsonOrText(label: string, text: string): unknown {
  try {
    return parseJson(label, text);
  } catch {
    return text;
  }
}
