import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}

/** RFC 8785: equal values give equal text, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? 'null';
}

/** For users' own values: unlike RFC 8785, it takes half of a surrogate pair, as cut text often has. */
export function sortedJson(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item,
  );
}

export const SHA256_HEX = /^[\da-f]{64}$/;
