import { DomainError, MIB, type Json } from '../../platform/index.js';
import { interpolate, referencesIn, valueAt } from '../../projects/index.js';

/** Replaces references. A few of them can stand for gigabytes, so their values are measured first. */
export function fillReferences(template: Json, scope: Json, maxMib: number): Json {
  let bytes = 0;
  for (const { token, path } of referencesIn(template)) {
    bytes += Buffer.byteLength(JSON.stringify(valueAt(scope, path) ?? null));
    if (bytes > maxMib * MIB)
      throw new DomainError('LIMIT_EXCEEDED', `With ${token}, the value is over the limit of ${maxMib} MiB.`);
  }
  return interpolate(template, scope);
}
