import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

export function sha256(content: string | Uint8Array): string {
  return hash('sha256', content);
}

/** RFC 8785: equal values give equal text, whatever the order of their keys. */
export function canonicalJson(value: unknown): string {
  return canonicalize(value) ?? 'null';
}

export const SHA256_HEX = /^[\da-f]{64}$/;
