import type { Template } from './graph.js';

// It may start in the middle of a word, as some services want: `/botenv:TOKEN`.
const SECRET_REFERENCE = /env:([A-Za-z_]\w*)/g;

/** The text as it was written, with its references left in. */
export function textOf(template: Template): string {
  return typeof template === 'string' ? template : template.literal;
}

export function secretNamesIn(template: Template): string[] {
  if (typeof template !== 'string') return [];
  return [...template.matchAll(SECRET_REFERENCE)].map(([, name = '']) => name);
}

/** Puts `valueOf(NAME)` in place of each `env:NAME`. For a URL, `valueOf` must percent-encode. */
export function fillSecrets(template: Template, valueOf: (name: string) => string): string {
  if (typeof template !== 'string') return template.literal;
  return template.replace(SECRET_REFERENCE, (_, name: string) => valueOf(name));
}
