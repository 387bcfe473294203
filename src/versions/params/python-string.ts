const STRING = /^([ru]?)("""|'''|"|')(.*)\2$/is;
const ESCAPE = /\\(?:([0-7]{1,3})|x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8})|(.))/gs;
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
const NAMED =
  'PARAMS cannot name a character with \\N{...}. Write the character itself, or its number, as in \\u00e9.';

/** The value of a Python string literal. Null for bytes, an f-string or a broken escape. */
export function readPythonString(literal: string, refusal: (message: string) => Error): string | null {
  const [, prefix, , body] = STRING.exec(literal.replace(/\r\n?/g, '\n')) ?? [];
  if (body === undefined) return null;
  if (prefix?.toLowerCase() === 'r') return body;
  let value = '';
  let end = 0;
  for (const escape of body.matchAll(ESCAPE)) {
    if (escape[0] === '\\N') throw refusal(NAMED);
    const character = unescape(escape);
    if (character === undefined) return null;
    value += body.slice(end, escape.index) + character;
    end = escape.index + escape[0].length;
  }
  return value + body.slice(end);
}

function unescape([whole, octal, x, u, bigU, other]: RegExpExecArray): string | undefined {
  if (other !== undefined) return 'xuU'.includes(other) ? undefined : (SIMPLE[other] ?? whole);
  const codePoint = octal ? parseInt(octal, 8) : parseInt(x ?? u ?? bigU ?? '', 16);
  return codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : undefined;
}
