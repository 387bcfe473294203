// An AWS SDK sends a stream in chunks, whose sizes depend on how it happened to be read, and its checksum after the last.

import { createHash } from 'node:crypto';
import type { HttpHeaders } from '../../platform/http/index.js';
import type { Stretch } from '../tools/spool.js';

const HEAD = /^\r\n([\da-f]{1,12})\r\n/i;
const MAX_HEAD_BYTES = 16;
const END = /^\r\n0\r\n(x-amz-checksum-[a-z\d]+): ?([\w+/=]+)\r\n\r\n$/;
const MAX_END_BYTES = 1024;

export interface Unframed {
  content: Stretch;
  /** The SHA-256 of the content. */
  digest: string;
  /** The header that came last. */
  checksum: HttpHeaders;
}

export const isAwsChunked = (headers: HttpHeaders): boolean =>
  headers['x-amz-content-sha256'] === 'STREAMING-UNSIGNED-PAYLOAD-TRAILER';

/** Null when the body is not framed in that way. */
export async function unframe(body: Buffer | Stretch): Promise<Unframed | null> {
  const hash = createHash('sha256');
  const chunks = chunksOf(body);
  let length = 0;
  let next = await chunks.next();
  for (; !next.done; next = await chunks.next()) {
    hash.update(next.value);
    length += next.value.length;
  }
  const [, name, value = ''] = END.exec(next.value) ?? [];
  if (!name) return null;
  const content = { length, [Symbol.asyncIterator]: () => chunksOf(body) };
  return { content, digest: hash.digest('hex'), checksum: { [name]: value } };
}

/** Ends with the text that follows the last chunk that holds something. */
async function* chunksOf(body: Buffer | Stretch): AsyncGenerator<Buffer, string> {
  let rest = Buffer.from('\r\n');
  let owed = 0;
  for await (const bytes of Buffer.isBuffer(body) ? [body] : body) {
    rest = Buffer.concat([rest, bytes]);
    while (rest.length > 0) {
      if (owed === 0) {
        const [head = '', size = '0'] = HEAD.exec(rest.toString('latin1', 0, MAX_HEAD_BYTES)) ?? [];
        owed = parseInt(size, 16);
        if (owed === 0) break;
        rest = rest.subarray(head.length);
      }
      const taken = rest.subarray(0, owed);
      [owed, rest] = [owed - taken.length, rest.subarray(taken.length)];
      if (taken.length > 0) yield taken;
    }
    if (rest.length > MAX_END_BYTES) return '';
  }
  return rest.toString('latin1');
}
