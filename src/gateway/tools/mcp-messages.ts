import type { HttpResponse } from '../../platform/http/index.js';
import { isEventStream } from '../models/event-stream.js';
import { Spool } from './spool.js';

const BLANK_LINE = /\n[\r\n]|\r\r/;

/** An MCP server's answer, in pieces that each complete a message. A piece is spooled until `read` takes it in. */
export async function* spooledMessages(
  { headers, body }: HttpResponse<AsyncIterable<Buffer>>,
  read: (spool: Spool) => Promise<Buffer>,
): AsyncGenerator<Buffer> {
  const isStream = isEventStream(headers['content-type']);
  let spool = new Spool();
  let tail = '';
  try {
    for await (const chunk of body) {
      await spool.fill([chunk]);
      if (!isStream) continue;
      const text = tail + chunk.toString('latin1');
      tail = text.slice(-2);
      if (!BLANK_LINE.test(text)) continue;
      yield await read(spool);
      await spool.close();
      spool = new Spool();
    }
    yield await read(spool);
  } finally {
    await spool.close();
  }
}
