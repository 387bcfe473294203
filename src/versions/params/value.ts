import { RE2JS } from 're2js';
import type { ParamField, Scalar } from './field.js';

export type Checked = { value: Scalar; problem?: undefined } | { problem: string };

const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
/** Where a sandbox has the files among its params, each in a folder that is named by its id. */
export const FILES_FOLDER = '/tmp/pawl-files';
/** A file's id, or the path at which a run that passes it on has it. */
const FILE = new RegExp(
  `^(?:${FILES_FOLDER}/(?=.*/))?([\\da-f]{8}-[\\da-f]{4}-4[\\da-f]{3}-[89ab][\\da-f]{3}-[\\da-f]{12})(?:/[^/]+)?$`,
);

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text) === true;
}

/** Converts a value, or the text that a form sends for it, and checks it against the field's own rules. */
export function checkValue(field: ParamField, given: unknown, today: string): Checked {
  const converted = convert(
    field,
    typeof given === 'string' && field.type !== 'string' ? given.trim() : given,
  );
  if (converted.problem !== undefined) return converted;
  const problem = brokenRule(field, converted.value, today);
  return problem ? { problem } : converted;
}

/** What a form's text may stand for, where no field says its type. Blank text is no value. */
export function readingsOf(given: unknown): (Scalar | undefined)[] {
  if (typeof given !== 'string') return [];
  const text = given.trim();
  if (text === '') return [undefined];
  return ([/^[+-]?\d+$/.test(text) ? 'integer' : 'number', 'boolean'] as const).flatMap((type) => {
    const converted = convert({ type }, text);
    return converted.problem === undefined ? converted.value : [];
  });
}

function convert({ type, validation }: Pick<ParamField, 'type' | 'validation'>, given: unknown): Checked {
  const text = typeof given === 'string' ? given : null;
  switch (type) {
    case 'string':
      return text !== null ? { value: text } : { problem: 'must be text' };
    case 'number':
    case 'integer': {
      const value = text !== null && DECIMAL.test(text) ? Number(text) : given;
      if (typeof value !== 'number' || !Number.isFinite(value))
        return { problem: 'must be a number, such as 1234.5' };
      if (type === 'number' || Number.isSafeInteger(value)) return { value };
      return {
        problem: Number.isInteger(value) ? 'is too large to be held exactly' : 'must be a whole number',
      };
    }
    case 'boolean':
      if (typeof given === 'boolean') return { value: given };
      if (/^(true|yes|on|1)$/i.test(text ?? '')) return { value: true };
      return /^(false|no|off|0)$/i.test(text ?? '') ? { value: false } : { problem: 'must be true or false' };
    case 'enum': {
      const values = validation?.options?.map((option) => option.value) ?? [];
      const value =
        values.find((each) => each === given) ?? values.find((each) => String(each).trim() === text);
      return value !== undefined ? { value } : { problem: `must be one of: ${values.join(', ')}` };
    }
    case 'date':
      return text !== null && isDate(text)
        ? { value: text }
        : { problem: 'must be a real date, as YYYY-MM-DD' };
    case 'file': {
      const [, id] = FILE.exec(text ?? '') ?? [];
      return id ? { value: id } : { problem: 'must be the id of an uploaded file' };
    }
  }
}

function brokenRule({ validation = {} }: ParamField, value: Scalar, today: string): string | null {
  const { minLength, maxLength, regex } = validation;
  const [min, max] = [validation.min, validation.max].map((bound) => (bound === 'today' ? today : bound));
  if (min !== undefined && value < min) return `must be at least ${min}`;
  if (max !== undefined && value > max) return `must be at most ${max}`;
  if (typeof value !== 'string') return null;
  const { length } = Array.from(value);
  if (minLength !== undefined && length < minLength) return `must have at least ${minLength} characters`;
  if (maxLength !== undefined && length > maxLength) return `must have at most ${maxLength} characters`;
  if (regex !== undefined && !RE2JS.compile(regex).test(value)) return `must match ${regex}`;
  return null;
}
