import { Transform, type Readable } from 'node:stream';
import { MIB, RequestError } from '../platform/index.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const SPACE = 0x20;

/**
 * Passes a JSON body on, and fails once too much of it lies outside strings. A request is large because of its files,
 * which are strings and cheap to parse. The same size in `[{},{},...]` would hold the server for seconds.
 */
export function limitStructure(body: Readable, maxBytes: number): Readable {
  let bytes = 0;
  let inString = false;
  let escaped = false;
  const counter = new Transform({
    transform(chunk: Buffer, _, done): void {
      for (let at = 0; at < chunk.length; at++) {
        const byte = chunk[at] as number;
        if (escaped) escaped = false;
        else if (inString && byte === BACKSLASH) escaped = true;
        else if (byte === QUOTE) inString = !inString;
        else if (!inString && byte > SPACE) bytes++;
      }
      if (bytes <= maxBytes) return done(null, chunk);
      const message = `Apart from its strings, a request may hold ${maxBytes / MIB} MiB of JSON. Send fewer values.`;
      done(new RequestError('LIMIT_EXCEEDED', message));
    },
  });
  body.once('error', (error) => counter.destroy(error));
  return body.pipe(counter);
}
