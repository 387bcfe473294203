import { hash } from 'node:crypto';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}

/**
 * Equal values give equal text, whatever the order of their keys. It is RFC 8785, except that it escapes half of a
 * surrogate pair, which cut text often has, and which the RFC and its libraries refuse.
 */
export function canonicalJson(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'null';
  if (Array.isArray(value)) {
    const isFlat = value.every((item) => typeof item !== 'object' || item === null);
    return isFlat ? JSON.stringify(value) : `[${value.map(canonicalJson).join()}]`;
  }
  const record = value as Record<string, unknown>;
  const keys = Object.keys(record).filter((key) => record[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${JSON.stringify(key)}:${canonicalJson(record[key])}`)
    .join()}}`;
}

export const SHA256_HEX = /^[\da-f]{64}$/;
