// Values cross as text in both directions. A driver's own types would round a numeric, and shift a date.

import { parse as parseArray } from 'postgres-array';
import type { Json } from '../../platform/index.js';

/** A type by the function that writes it, which a domain shares with its base. */
export interface SqlType {
  output: string;
  /** Of an array's elements. */
  element?: string | null;
}

type Nested = string | null | Nested[];

const JSON_TYPES = ['json_out', 'jsonb_out'];
const NUMBER_TYPES = ['int2out', 'int4out', 'int8out', 'oidout', 'float4out', 'float8out'];

/** The JSON of a value that PostgreSQL wrote. What JSON has no exact form for stays PostgreSQL's own text. */
export function jsonOf(value: Nested, { output, element }: SqlType): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return `[${value.map((each) => jsonOf(each, { output })).join(',')}]`;
  // A list cannot say that an array starts at another index than 1, and boxes have their own separator.
  if (output === 'array_out' && value.startsWith('{') && element !== 'box_out')
    return jsonOf(parseArray(value), { output: element ?? '' });
  if (output === 'boolout') return `${value === 't'}`;
  if (JSON_TYPES.includes(output) || (NUMBER_TYPES.includes(output) && /\d$/.test(value))) return value;
  return JSON.stringify(value);
}

/** An argument as the driver is to send it. It writes a list as an array, and text as it is. */
export function parameterOf(value: Json, { output, element }: SqlType): Nested {
  if (value === null) return null;
  if (JSON_TYPES.includes(output)) return JSON.stringify(value);
  if (output === 'array_out' && Array.isArray(value)) {
    const inner = element && JSON_TYPES.includes(element) ? { output: element } : { output, element };
    return value.map((each) => parameterOf(each, inner));
  }
  return typeof value === 'string' ? value : JSON.stringify(value);
}
