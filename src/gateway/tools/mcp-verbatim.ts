// The MCP SDK parses every message, which rounds large integers. So a tool's own data crosses it sealed, as a string.

import { randomUUID } from 'node:crypto';
import { StringDecoder } from 'node:string_decoder';
import { createParser } from 'eventsource-parser';
import { readAll, type HttpResponse } from '../../platform/http/index.js';
import type { Answer } from '../call.js';
import { edited, membersOf } from '../json-text.js';
import { formatEvent, isEventStream } from '../models/event-stream.js';

/** The members of a result whose form the protocol leaves to the tool. */
const FREE_FORM = ['structuredContent', '_meta'];
/** No tool knows it, so none can forge a seal. */
const SEAL = randomUUID();
const SEALED = new RegExp(`\\{"${SEAL}":"([^"]*)"([},])`, 'g');

export function sealed(json: string): string {
  const edits = [...membersOf(json, FREE_FORM)].map(({ start, end }) => ({
    start,
    end,
    text: JSON.stringify({ [SEAL]: Buffer.from(json.slice(start, end)).toString('base64') }),
  }));
  return edited(json, edits);
}

export function unsealed(answer: Answer): Answer {
  const json = answer.body.toString().replace(SEALED, (_, data: string, next: string) => {
    const value = Buffer.from(data, 'base64').toString();
    if (next === '}') return value;
    // The SDK has added members of its own to `_meta`.
    const members = value.startsWith('{') ? value.slice(1, -1).trim() : '';
    return members ? `{${members},` : '{';
  });
  return { ...answer, body: Buffer.from(json) };
}

/** A server's answer for the SDK to read: one message, or a stream of them. */
export async function* sealedBody({
  status,
  headers,
  body,
}: HttpResponse<AsyncIterable<Buffer>>): AsyncGenerator<Buffer> {
  if (status >= 300 || !isEventStream(headers['content-type'])) {
    const whole = await readAll(body);
    yield status < 300 ? Buffer.from(sealed(whole.toString())) : whole;
    return;
  }
  const decoder = new StringDecoder();
  const events: string[] = [];
  const parser = createParser({
    onRetry: (ms) => events.push(`retry: ${ms}\n`),
    onEvent: ({ id, event, data }) =>
      events.push(id ? `id: ${id}\n` : '', formatEvent({ event, data: sealed(data) })),
  });
  for await (const chunk of body) {
    parser.feed(decoder.write(chunk));
    if (events.length > 0) yield Buffer.from(events.splice(0).join(''));
  }
}
