import { isUtf8 } from 'node:buffer';
import { parseJson } from '../call.js';
import { edited, tokensOf, type Edit, type Span, type Token } from '../json-text.js';
import { isEventStream } from '../models/event-stream.js';
import { formsOf, MASK, type Form } from './forms.js';

/** Text this long does not turn up by chance. */
const LONG = 16;
/** A byte order mark is read as Latin-1 here. */
const JSON_START = /^(\xef\xbb\xbf)?\s*[[{]/;
const JSON_WORD = /^(-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false|null|NaN|-?Infinity|\xef\xbb\xbf)$/;
/** How deep JSON is followed into the strings of other JSON. */
const MAX_NESTING = 8;

export const isLong = (secret: string): boolean => secret.trim().length >= LONG;

/** Hides secrets in what comes back, and leaves JSON valid. Inside it, a string holds bytes as Latin-1. */
export class Masker {
  /** How many places it has masked. */
  count = 0;
  private readonly secrets = new Set<string>();
  private readonly forms: Form[] = [];

  constructor(secrets: Iterable<string>) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (!this.secrets.has(secret)) this.forms.push(...formsOf(secret.trim()));
    this.secrets.add(secret);
  }

  /** It has no secret to look for. */
  get isIdle(): boolean {
    return this.forms.length === 0;
  }

  get hasShortSecret(): boolean {
    return ![...this.secrets].every(isLong);
  }

  /** Whether a match may have a line break in it. */
  get spansLines(): boolean {
    return this.forms.some(({ pattern }) => pattern.source.includes('\\x0a'));
  }

  /** Where secrets show, in order. */
  spansIn(content: Buffer): Span[] {
    return this.mayShowIn(content) ? this.matchesIn(content.toString('latin1')) : [];
  }

  bytes(content: Buffer, contentType = ''): Buffer {
    if (!this.mayShowIn(content)) return content;
    const text = content.toString('latin1');
    const masked = isEventStream(contentType)
      ? text.replace(
          /^(data: ?)?(.+)/gm,
          (_, field: string | undefined, rest: string) => (field ?? '') + this.mask(rest),
        )
      : this.mask(text, contentType.includes('json'));
    return masked === text ? content : Buffer.from(masked, 'latin1');
  }

  text(content: string, encoding: BufferEncoding = 'utf8'): string {
    return this.bytes(Buffer.from(content, encoding)).toString(encoding);
  }

  private mayShowIn(content: Buffer): boolean {
    return this.forms.some(({ anchor }) => content.includes(anchor));
  }

  private mask(text: string, saysJson = false, nesting = 0): string {
    const matches = this.matchesIn(text);
    if (matches.length === 0) return text;
    if (nesting < MAX_NESTING && (saysJson || JSON_START.test(text)) && hasOnlyJsonWords(text))
      return edited(text, this.editsOfJson(text, matches, nesting));
    this.count += matches.length;
    return edited(text, matches);
  }

  /** In order. Those that overlap are one. */
  private matchesIn(text: string): Edit[] {
    const all = this.forms.flatMap(({ pattern, mask }) =>
      Array.from(text.matchAll(pattern), ({ index, 0: match }) => ({
        start: index,
        end: index + match.length,
        text: mask,
      })),
    );
    const matches: Edit[] = [];
    for (const match of all.sort((a, b) => a.start - b.start)) {
      const last = matches.at(-1);
      if (last && match.start < last.end) last.end = Math.max(last.end, match.end);
      else matches.push(match);
    }
    return matches;
  }

  private *editsOfJson(json: string, matches: Edit[], nesting: number): Generator<Edit> {
    let next = 0;
    for (const token of tokensOf(json)) {
      const { kind, start, end } = token;
      if (kind === 'open' || kind === 'close') continue;
      while ((matches[next]?.end ?? Infinity) <= start) next++;
      let after = next;
      while ((matches[after]?.start ?? Infinity) < end) after++;
      if (after > next)
        yield {
          start,
          end,
          text: this.maskValue(json.slice(start, end), token, matches.slice(next, after), nesting),
        };
    }
  }

  private maskValue(value: string, { kind, start, end }: Token, matches: Edit[], nesting: number): string {
    if (kind === 'word') {
      // A few digits that are part of a longer number are there by chance.
      const isSecret = matches.some((match) => match.end - match.start >= Math.min(LONG, end - start));
      return isSecret ? this.maskWhole() : value;
    }
    // A secret that is JSON itself reaches over several values.
    if (matches.some((match) => match.start <= start || match.end >= end)) return this.maskWhole();
    const bytes = Buffer.from(value, 'latin1');
    const read = isUtf8(bytes) ? parseJson(bytes.toString()) : undefined;
    if (typeof read !== 'string') return this.mask(value, false, MAX_NESTING);
    const before = Buffer.from(read).toString('latin1');
    const after = this.mask(before, false, nesting + 1);
    const masked =
      after === before
        ? value
        : Buffer.from(JSON.stringify(Buffer.from(after, 'latin1').toString())).toString('latin1');
    // A tool that does not escape what it echoes shows a secret with a backslash only to a reader of the raw text.
    return this.matchesIn(masked).some((match) => match.end - match.start >= LONG)
      ? this.maskWhole()
      : masked;
  }

  private maskWhole(): string {
    this.count += 1;
    return `"${MASK}"`;
  }
}

/** Lines of JSON pass too, and so does JSON that is cut off. */
function hasOnlyJsonWords(text: string): boolean {
  for (const { kind, start, end } of tokensOf(text)) {
    if (kind === 'word' && !JSON_WORD.test(text.slice(start, end))) return false;
  }
  return true;
}
