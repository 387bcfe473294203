import type { Fault } from './errors.js';

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

const MAX_DEPTH = 100;

export interface JsonTolerance {
  /** A number past 2^53 may be a rounded id. Allow it where the sender is known to have meant a float. */
  largeNumbers?: boolean;
}

/** The first part of a value that would not survive being stored and read again, by its path. */
export function findLossyJson(
  value: unknown,
  path: string,
  tolerance: JsonTolerance = {},
  depth = 0,
): Fault | null {
  const fault = (problem: string): Fault => ({
    code: 'NOT_JSON',
    message: `${path} ${problem}`,
    field: path,
  });
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return null;
  if (typeof value === 'number') {
    if (Math.abs(value) <= (tolerance.largeNumbers ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER)) return null;
    return fault('is not a number that JSON holds exactly. Send it as a string.');
  }
  if (!/^\[object (Object|Array)]$/.test(Object.prototype.toString.call(value))) {
    return fault('is not plain data, so JSON cannot hold it.');
  }
  if (depth >= MAX_DEPTH) return fault(`is nested more than ${MAX_DEPTH} deep.`);
  const isList = Array.isArray(value);
  for (const [key, item] of Object.entries(value as object)) {
    if (item === undefined && !isList) continue;
    const found = findLossyJson(item, isList ? `${path}[${key}]` : `${path}.${key}`, tolerance, depth + 1);
    if (found) return found;
  }
  return null;
}
