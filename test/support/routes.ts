import { EventSourceParserStream } from 'eventsource-parser/stream';
import { Client } from './client.js';

export const STREAM = { accept: 'text/event-stream' };

export const post = ({ url, key }: Client, path: string, body: unknown = {}, headers: object = {}) =>
  fetch(url + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${key}`, ...headers },
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });

export const get = ({ url, key }: Client, path: string, headers: object = {}) =>
  fetch(url + path, { headers: { authorization: `Bearer ${key}`, ...headers } });

/** The status as `http`, the first error's code, and the body. */
export async function answerOf(request: Promise<Response>) {
  const response = await request;
  const body: any = await response.json();
  return { http: response.status, code: body.errors?.[0].extensions.code, ...body };
}

export type Frame = { event?: string; id?: string; data: any };

/** Reads to the end of a stream, or hangs up at the first frame that `isLast` takes. */
export async function framesOf(request: Response | Promise<Response>, isLast = (_: Frame): unknown => false) {
  const body = (await request)
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  const frames: Frame[] = [];
  for await (const { event, id, data } of body) {
    frames.push({ event, id, data: JSON.parse(data) });
    if (isLast(frames.at(-1)!)) break;
  }
  return frames;
}

export const valuesIn = (frames: Frame[]) => frames.filter(({ event }) => !event).map(({ data }) => data);

export async function limitedKey(admin: Client, limit: object, name = 'site') {
  const input = { environment: 'default', name, scopes: ['RUN'], ...limit };
  const { key, apiKey } = await admin.must('apiKeyCreate', input, 'key apiKey { id }');
  return Object.assign(new Client(admin.url, key), { id: apiKey.id as string });
}
