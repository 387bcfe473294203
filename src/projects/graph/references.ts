import { DomainError, isRecord, type Json } from '../../platform/pure.js';

/** `$${` is a plain `${`. */
const TOKEN = /\$(\$)?\{([^{}]*)\}/g;
const WHOLE_TOKEN = /^\$\{([^{}]*)\}$/;

export interface Reference {
  /** As it was written, such as `${input.a.b}`. */
  token: string;
  /** Such as `['input', 'a', 'b']`. `a[0]` and `a.0` are the same. */
  path: string[];
}

function referenceOf(token: string, inner: string): Reference {
  return {
    token,
    path: inner
      .trim()
      .replace(/\[(\d+)]/g, '.$1')
      .split('.'),
  };
}

/** Each `${...}` in the strings of a value, with the keys that lead to its string. */
export function referencesIn(value: Json, at: PropertyKey[] = []): (Reference & { at: PropertyKey[] })[] {
  if (typeof value === 'string') {
    return [...value.matchAll(TOKEN)].flatMap(([token, escape, inner = '']) =>
      escape ? [] : [{ ...referenceOf(token, inner), at }],
    );
  }
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, item]) => referencesIn(item, [...at, key]));
}

/** What a path leads to. It follows only a value's own keys and a list's positions. */
export function valueAt(scope: Json, path: readonly string[]): Json | undefined {
  let value: Json | undefined = scope;
  for (const key of path) {
    if (Array.isArray(value)) value = /^\d+$/.test(key) ? value[Number(key)] : undefined;
    else value = isRecord(value) && Object.hasOwn(value, key) ? value[key] : undefined;
  }
  return value;
}

/**
 * Replaces the references in a value. One that is a whole string keeps its JSON type, and when it leads
 * nowhere its key is left out (in a list or at the top it is null). Inside longer text that is an error.
 */
export function interpolate(value: Json, scope: Json): Json {
  return replaced(value, scope) ?? null;
}

function replaced(value: Json, scope: Json): Json | undefined {
  if (typeof value === 'string') return replacedText(value, scope);
  if (Array.isArray(value)) return value.map((item) => interpolate(item, scope));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => {
      const result = replaced(item, scope);
      return result === undefined ? [] : [[key, result]];
    }),
  );
}

function replacedText(text: string, scope: Json): Json | undefined {
  const whole = WHOLE_TOKEN.exec(text)?.[1];
  if (whole !== undefined) return valueAt(scope, referenceOf(text, whole).path);
  return text.replace(TOKEN, (token, escape: string | undefined, inner: string) => {
    if (escape) return token.slice(1);
    const found = valueAt(scope, referenceOf(token, inner).path);
    if (found === undefined) throw new DomainError('REFERENCE_UNRESOLVED', `${token} has no value.`);
    return typeof found === 'string' ? found : JSON.stringify(found);
  });
}
