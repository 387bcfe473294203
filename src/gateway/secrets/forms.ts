import { LRUCache } from 'lru-cache';

export const MASK = '[masked]';
const MAX_PIECE_LENGTH = 500;
/** No character is spelt with more than 20 bytes. */
export const MAX_MATCH_BYTES = MAX_PIECE_LENGTH * 20;
const SHORT_ESCAPES: Record<string, string> = { '\b': 'b', '\t': 't', '\n': 'n', '\f': 'f', '\r': 'r' };

/** One way that a secret may show. Patterns read bytes as Latin-1, so they work on a body of any kind. */
export interface Form {
  /** Bytes that every match holds. Looking for them first keeps a clean body cheap. */
  anchor: Buffer;
  pattern: RegExp;
  /** What takes the place of a match. */
  mask: string;
}

const known = new LRUCache<string, Form[]>({
  max: 1000,
  memoMethod: (secret) => [
    ...[secret, ...base64Of(secret)].flatMap(piecesOf).map(escapedForm),
    ...piecesOf(secret).map(wideForm),
  ],
});

/** Raw, JSON-escaped, percent-encoded, in base64 and in UTF-16. */
export const formsOf = (secret: string): Form[] => known.memo(secret);

/** A secret may start at any of three offsets in a longer value, such as `user:secret`. */
function base64Of(secret: string): string[] {
  const forms = [0, 1, 2].flatMap((offset) => {
    const bytes = Buffer.concat([Buffer.alloc(offset), Buffer.from(secret)]);
    // The characters at each end that also depend on its neighbours are left out.
    const own = (text: string): string =>
      text.slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    return [own(bytes.toString('base64')), own(bytes.toString('base64url'))];
  });
  return [...new Set(forms)];
}

/** A pattern can only be so long. */
function piecesOf(text: string): string[] {
  const characters = [...text];
  const count = Math.ceil(characters.length / MAX_PIECE_LENGTH);
  const edge = (index: number): number => Math.round((index * characters.length) / count);
  return Array.from({ length: count }, (_, index) => characters.slice(edge(index), edge(index + 1)).join(''));
}

const literal = (bytes: Buffer): string => bytes.toString('hex').replace(/../g, '\\x$&');
const anyCase = (hex: string): string => hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** Encoders disagree on what to escape, but all leave letters and digits alone. */
function escapedForm(text: string): Form {
  const longestRun = text
    .split(/[^A-Za-z0-9]/)
    .reduce((best, run) => (run.length > best.length ? run : best));
  return {
    anchor: Buffer.from(longestRun),
    pattern: new RegExp(text.replace(/[^A-Za-z0-9]/gu, spellingsOf), 'g'),
    mask: MASK,
  };
}

function spellingsOf(character: string): string {
  const bytes = Buffer.from(character);
  const backslashes = '\\\\{1,4}';
  const percent = [...bytes].map((byte) => `%(?:25)?${anyCase(byte.toString(16).padStart(2, '0'))}`);
  const units = character.split('').map((unit) => anyCase(unit.charCodeAt(0).toString(16).padStart(4, '0')));
  const spellings = [
    percent.join(''),
    units.map((unit) => `${backslashes}u${unit}`).join(''),
    backslashes + (SHORT_ESCAPES[character] ?? literal(bytes)),
    literal(bytes),
    ...(character === ' ' ? ['\\+'] : []),
  ];
  return `(?:${spellings.join('|')})`;
}

/** Without its last byte, the little-endian form is part of the big-endian one too. */
function wideForm(text: string): Form {
  const wide = (each: string): Buffer => Buffer.from(each, 'utf16le').subarray(0, -1);
  const anchor = wide(text);
  return { anchor, pattern: new RegExp(literal(anchor), 'g'), mask: wide(MASK).toString('latin1') };
}
