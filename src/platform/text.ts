import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { DomainError } from './errors.js';

/** Reads a text file as editors save it: UTF-8, or UTF-16 with its byte order mark. */
export function decodeText(bytes: Uint8Array, file: string): string {
  const text = legacyHookDecode(bytes);
  const damage = isUtf8(bytes) ? text.indexOf('\0') : text.search(/[\0\uFFFD]/);
  if (damage === -1) return text;
  throw new DomainError('BAD_ENCODING', `${file} is not UTF-8 text, or holds a NUL. Save it as UTF-8.`, {
    file,
    line: lineAt(text, damage),
  });
}

/** Turns text into bytes, refusing what UTF-8 would silently replace. */
export function encodeText(text: string, file: string): Buffer {
  if (text.isWellFormed()) return Buffer.from(text);
  throw new DomainError('BAD_ENCODING', `${file} holds half of a surrogate pair. Save it as UTF-8.`, {
    file,
    line: lineAt(text, text.search(/\p{Surrogate}/u)),
  });
}

/** The 1-based line of an offset. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** What is wrong with a stretch of text that a parser refused, if an editor would not show it. */
export const unseenFaultIn = (stretch = ''): string | undefined =>
  stretch.includes('\u00A0') ? 'It holds a no-break space. Type a plain one' : undefined;

export const MIB = 1024 * 1024;
