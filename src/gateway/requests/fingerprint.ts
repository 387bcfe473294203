import { createHash } from 'node:crypto';
import { MIMEType } from 'node:util';
import type { HttpHeaders } from '../../platform/http/index.js';
import { sha256 } from '../../platform/index.js';
import { isAwsChunked, unframe } from './aws-chunked.js';
import type { Content } from './message.js';

export function boundaryIn(headers: HttpHeaders = {}): string | null {
  const type = headers['content-type'] ?? '';
  return /^multipart\/[\w-]+ *;/i.test(type) ? new MIMEType(type).params.get('boundary') : null;
}

export const digestOf = (body: Content): string => (Buffer.isBuffer(body) ? sha256(body) : body.digest);

/** The digest of a body. That of a multipart one is of its parts, since each sender draws a boundary of its own. */
export async function fingerprintOf(body: Content, headers: HttpHeaders): Promise<string> {
  const upload = isAwsChunked(headers) && (await unframe(body));
  if (upload) return `${upload.digest}+${JSON.stringify(upload.checksum)}`;
  const boundary = boundaryIn(headers);
  if (!boundary) return digestOf(body);
  const delimiter = Buffer.from(`\r\n--${boundary}`, 'latin1');
  const [content, cuts] = [createHash('sha256'), createHash('sha256')];
  let length = 0;
  const take = (bytes: Buffer): void => {
    content.update(bytes);
    length += bytes.length;
  };
  let rest = Buffer.from('\r\n');
  for await (const chunk of Buffer.isBuffer(body) ? [body] : body) {
    rest = Buffer.concat([rest, chunk]);
    for (let at; (at = rest.indexOf(delimiter)) !== -1; rest = rest.subarray(at + delimiter.length)) {
      take(rest.subarray(0, at));
      cuts.update(`${length},`);
    }
    // The end may be the start of a delimiter.
    const sure = Math.max(0, rest.length - delimiter.length);
    take(rest.subarray(0, sure));
    rest = rest.subarray(sure);
  }
  return `${content.update(rest).digest('hex')}:${cuts.digest('hex')}`;
}
