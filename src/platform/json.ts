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
export function findLossyJson(value: unknown, name: string, tolerance: JsonTolerance = {}): Fault | null {
  const loss = lossIn(value, tolerance.largeNumbers ? Number.MAX_VALUE : Number.MAX_SAFE_INTEGER, 0);
  return (
    loss && { code: 'NOT_JSON', message: `${name}${loss.path} ${loss.problem}`, field: name + loss.path }
  );
}

/** A value may have a million parts, so a path is made only for the one at fault. */
function lossIn(value: unknown, maxNumber: number, depth: number): { path: string; problem: string } | null {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return null;
  if (typeof value === 'number') {
    if (Math.abs(value) <= maxNumber) return null;
    return { path: '', problem: 'is not a number that JSON holds exactly. Send it as a string.' };
  }
  const isList = Array.isArray(value);
  if (!isList && Object.prototype.toString.call(value) !== '[object Object]')
    return { path: '', problem: 'is not plain data, so JSON cannot hold it.' };
  if (depth >= MAX_DEPTH) return { path: '', problem: `is nested more than ${MAX_DEPTH} deep.` };
  for (const key of isList ? value.keys() : Object.keys(value as object)) {
    const item = (value as Record<PropertyKey, unknown>)[key];
    const loss = item === undefined && !isList ? null : lossIn(item, maxNumber, depth + 1);
    if (loss) return { ...loss, path: (isList ? `[${key}]` : `.${key}`) + loss.path };
  }
  return null;
}
