import { createHash } from 'node:crypto';
import type { Content } from './message.js';

/** The value of `x-amz-content-sha256` by which S3 knows a body in chunks, with its checksum after the last. */
export const AWS_CHUNKED = 'STREAMING-UNSIGNED-PAYLOAD-TRAILER';

const HEAD = /^\r\n([\da-f]{1,12})\r\n/i;
const MAX_HEAD_BYTES = 16;

/** A digest of what the chunks hold, since their sizes depend on how a stream happened to be read. Null for other framing. */
export async function digestOfChunks(body: Content): Promise<string | null> {
  const [content, trailer] = [createHash('sha256'), createHash('sha256')];
  let rest = Buffer.from('\r\n');
  let owed = 0;
  let hasEnded = false;
  for await (const bytes of Buffer.isBuffer(body) ? [body] : body) {
    rest = Buffer.concat([rest, bytes]);
    while (rest.length > 0 && !hasEnded) {
      if (owed > 0) {
        const taken = rest.subarray(0, owed);
        content.update(taken);
        [owed, rest] = [owed - taken.length, rest.subarray(taken.length)];
        continue;
      }
      const [head, size = ''] = HEAD.exec(rest.toString('latin1', 0, MAX_HEAD_BYTES)) ?? [];
      if (!head && rest.length >= MAX_HEAD_BYTES) return null;
      if (!head) break;
      [owed, rest] = [parseInt(size, 16), rest.subarray(head.length)];
      hasEnded = owed === 0;
    }
    if (!hasEnded) continue;
    trailer.update(rest);
    rest = Buffer.alloc(0);
  }
  return hasEnded ? `${content.digest('hex')}+${trailer.digest('hex')}` : null;
}
