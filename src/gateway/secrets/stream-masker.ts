import { HttpError } from '../../platform/http/index.js';
import { isEventStream } from '../models/event-stream.js';
import { MASK, MAX_MATCH_BYTES } from './forms.js';
import type { Masker } from './masker.js';

const [QUOTE, BACKSLASH, COMMA, LETTER_U] = Buffer.from('"\\,u');
const [NOTHING, A_QUOTE] = [Buffer.alloc(0), Buffer.from('"')];

/** Masks a body piece by piece. It cuts only where no secret can lie across, and leaves JSON valid. */
export class StreamMasker {
  pendingBytes = 0;
  private pending: Buffer[] = [];
  private isJson?: boolean;
  /** What is pending starts inside a JSON string. */
  private inString = false;
  private keepsLength = false;

  constructor(
    private readonly masker: Masker,
    private readonly contentType = '',
  ) {}

  push(chunk: Buffer): void {
    this.pending.push(chunk);
    this.pendingBytes += chunk.length;
  }

  /** From now on a mask is as long as what it hides. False if a secret is too short for that. */
  keepLength(): boolean {
    return (this.keepsLength = !this.masker.hasShortSecret);
  }

  /** As much as is safe to hand on. At the end, that is all. */
  take(isEnd = false): Buffer {
    const content = Buffer.concat(this.pending);
    [this.pending, this.pendingBytes] = [[], 0];
    if (this.masker.isIdle || content.length === 0) return content;
    this.isJson ??= this.contentType.includes('json') || /^\s*[[{]/.test(content.toString('latin1', 0, 100));
    const { at, inString } = isEnd ? { at: content.length, inString: false } : this.findCut(content);
    this.push(content.subarray(at));
    if (at === 0) return NOTHING;
    // Half a string is masked as a whole one.
    const [open, close] = [this.inString ? A_QUOTE : NOTHING, inString ? A_QUOTE : NOTHING];
    this.inString = inString;
    const piece = Buffer.concat([open, content.subarray(0, at), close]);
    const masked = this.masker.bytes(piece, this.isJson ? 'application/json' : this.contentType);
    const fitted = this.keepsLength ? padded(masked, piece.length) : masked;
    return fitted.subarray(open.length, fitted.length - close.length);
  }

  private findCut(content: Buffer): { at: number; inString: boolean } {
    // An event stream is masked line by line anyway.
    const mayCutLines = !this.masker.spansLines || isEventStream(this.contentType);
    const lineEnd = mayCutLines ? content.lastIndexOf('\n') + 1 : 0;
    if (content.length - lineEnd <= MAX_MATCH_BYTES)
      return { at: lineEnd, inString: lineEnd === 0 && this.inString };
    const matches = this.masker.spansIn(content);
    const before = (limit: number): number =>
      matches.find(({ start, end }) => start < limit && end > limit)?.start ?? limit;
    const limit = before(content.length - MAX_MATCH_BYTES);
    const cut = this.isJson ? this.lastBreakInJson(content, limit) : null;
    return cut && before(cut.at) === cut.at ? cut : { at: limit, inString: false };
  }

  /** After a comma, or between two characters of a string. Null for text that has neither, and so is no JSON. */
  private lastBreakInJson(content: Buffer, limit: number): { at: number; inString: boolean } | null {
    const cut = { at: 0, inString: this.inString };
    for (let at = 0, { inString } = this; at < limit;) {
      const byte = content[at++];
      if (byte === QUOTE) inString = !inString;
      else if (inString && byte === BACKSLASH) at += content[at] === LETTER_U ? 5 : 1;
      const isWhole = ((content[at] ?? 0) & 0xc0) !== 0x80;
      if (at > limit || !(inString ? isWhole : byte === COMMA)) continue;
      cut.at = at;
      cut.inString = inString;
    }
    return limit - cut.at > MAX_MATCH_BYTES ? null : cut;
  }
}

/** The spaces follow the last mask, where they harm no syntax. */
function padded(masked: Buffer, length: number): Buffer {
  if (masked.length === length) return masked;
  if (masked.length > length)
    throw new HttpError('CONNECTION_LOST', 'With its secrets masked, the answer is longer than it said.');
  const mask = masked.lastIndexOf(MASK);
  const at = mask === -1 ? masked.length : mask + MASK.length;
  return Buffer.concat([
    masked.subarray(0, at),
    Buffer.alloc(length - masked.length, ' '),
    masked.subarray(at),
  ]);
}
