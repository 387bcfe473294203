// Reads and edits JSON as text. Parsing it and writing it again would round its numbers.

/** From `start` up to, and without, `end`. */
export interface Span {
  start: number;
  end: number;
}

export interface Edit extends Span {
  text: string;
}

export interface Token extends Span {
  /** A word is whatever stands outside a string: in JSON that is valid, a number, `true`, `false` or `null`. */
  kind: 'string' | 'word' | 'open' | 'close';
}

const WORD = /[^"{}[\],: \t\r\n]+/y;

/** It takes any text, and checks nothing. */
export function* tokensOf(json: string): Generator<Token> {
  for (let start = 0, end; start < json.length; start = end) {
    const first = json.charAt(start);
    end = start + 1;
    if (first === '"') yield { kind: 'string', start, end: (end = endOfString(json, start)) };
    else if (first === '{' || first === '[') yield { kind: 'open', start, end };
    else if (first === '}' || first === ']') yield { kind: 'close', start, end };
    else if (!',: \t\r\n'.includes(first)) {
      WORD.lastIndex = start;
      WORD.test(json);
      yield { kind: 'word', start, end: (end = WORD.lastIndex) };
    }
  }
}

function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote !== -1; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return json.length;
}

/** The edits are in order, and do not overlap. */
export function edited(text: string, edits: Iterable<Edit>): string {
  const parts: string[] = [];
  let at = 0;
  for (const edit of edits) {
    parts.push(text.slice(at, edit.start), edit.text);
    at = edit.end;
  }
  return parts.join('') + text.slice(at);
}

/** The values of the members that have one of these names, apart from those inside another of them. */
export function* membersOf(json: string, names: readonly string[]): Generator<Span & { depth: number }> {
  const keys = names.map((name) => JSON.stringify(name));
  let depth = 0;
  let key: Token | undefined;
  let member: { start: number; depth: number } | undefined;
  for (const token of tokensOf(json)) {
    const { kind, start, end } = token;
    if (key && json.slice(key.end, start).trim() === ':') member = { start, depth };
    key = !member && keys.some((each) => json.startsWith(each, start)) ? token : undefined;
    depth += kind === 'open' ? 1 : kind === 'close' ? -1 : 0;
    if (member?.depth !== depth) continue;
    yield { ...member, end };
    member = undefined;
  }
}

/** For a reader whose numbers are floats: an id past 2^53 becomes a string, where it would have been rounded. */
export function quoteLargeIntegers(json: string): string {
  return /\d{16}/.test(json) ? edited(json, largeIntegersIn(json)) : json;
}

function* largeIntegersIn(json: string): Generator<Edit> {
  for (const { kind, start, end } of tokensOf(json)) {
    const word = kind === 'word' ? json.slice(start, end) : '';
    if (/^-?\d{16,}$/.test(word) && !Number.isSafeInteger(Number(word)))
      yield { start, end, text: `"${word}"` };
  }
}

/** Why a body cannot be read as arguments, whose numbers are floats. */
export function findRoundingFault(json: string): string | undefined {
  return quoteLargeIntegers(json) === json
    ? undefined
    : 'The body has an integer that JSON does not hold exactly. Send it as a string.';
}

/** The first key that one object has twice, however it is escaped. For JSON that is valid. */
export function findRepeatedKey(json: string): string | undefined {
  const open: (Set<string> | undefined)[] = [];
  const colon = /\s*:/y;
  for (const { kind, start, end } of tokensOf(json)) {
    if (kind === 'open') open.push(undefined);
    else if (kind === 'close') open.pop();
    colon.lastIndex = end;
    if (kind !== 'string' || !colon.test(json)) continue;
    const written = json.slice(start, end);
    const key = written.includes('\\') ? JSON.stringify(JSON.parse(written)) : written;
    const keys = (open[open.length - 1] ??= new Set());
    if (keys.has(key)) return key;
    keys.add(key);
  }
  return undefined;
}
