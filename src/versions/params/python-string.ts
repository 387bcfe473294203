import { createRequire } from 'node:module';

const STRING = /^([ru]?)("""|'''|"|')(.*)\2$/is;
const ESCAPE = /\\(?:([0-7]{1,3})|(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))|N\{([^}]+)}|(.))/gs;
const SIMPLE: Record<string, string> = {
  '\n': '',
  '\\': '\\',
  "'": "'",
  '"': '"',
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
};
const LAST_NAMED_CODE_POINT = 0x1ffff;

/** The value of a Python string literal. Null for bytes, an f-string or a broken escape. */
export function readPythonString(literal: string): string | null {
  const [, prefix, , body] = STRING.exec(literal.replace(/\r\n?/g, '\n')) ?? [];
  if (body === undefined) return null;
  if (prefix?.toLowerCase() === 'r') return body;
  let value = '';
  let end = 0;
  for (const escape of body.matchAll(ESCAPE)) {
    const character = unescape(escape);
    if (character === undefined) return null;
    value += body.slice(end, escape.index) + character;
    end = escape.index + escape[0].length;
  }
  return value + body.slice(end);
}

function unescape([whole, octal, x, u, bigU, name, other]: RegExpExecArray): string | undefined {
  if (other !== undefined) return 'xuUN'.includes(other) ? undefined : (SIMPLE[other] ?? whole);
  if (name !== undefined) return charactersByName().get(name.toUpperCase());
  const codePoint = octal ? parseInt(octal, 8) : parseInt(x ?? u ?? bigU ?? '', 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : undefined;
}

let named: Map<string, string> | undefined;

/** The table is large and seldom wanted, so it loads on first use. */
function charactersByName(): Map<string, string> {
  if (named) return named;
  const names = createRequire(import.meta.url)('unicode-name') as {
    unicodeBaseName(character: string): string | undefined;
  };
  named = new Map();
  for (let codePoint = 0x20; codePoint <= LAST_NAMED_CODE_POINT; codePoint++) {
    const character = String.fromCodePoint(codePoint);
    const name = names.unicodeBaseName(character);
    if (name) named.set(name, character);
  }
  return named;
}
