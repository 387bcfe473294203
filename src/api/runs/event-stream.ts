import { once } from 'node:events';
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import type { FastifyReply } from 'fastify';
import { DomainError } from '../../platform/index.js';
import { maskCallbacks } from '../../runs/index.js';
import { toPublicError } from '../public-error.js';

/** Proxies close a connection that has been silent for 30 s or a minute. */
const KEEP_ALIVE_MS = 15_000;
const RETRY_MS = 1000;
const EVENT_ID = /^([\da-f-]{36}):(\d{1,9}|end)$/;

/** How far a reader has come. It names the run, so that a POST that is sent again starts no other. */
export interface Bookmark {
  runId: string;
  position: number | 'end';
}

export interface Frame {
  /** A frame with none is a `message`. */
  event?: 'status' | 'replace' | 'end';
  bookmark?: Bookmark;
  data: unknown;
}

export const wantsStream = ({ accept = '' }: IncomingHttpHeaders): boolean =>
  /\btext\/event-stream\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(accept);

export function bookmarkOf(headers: IncomingHttpHeaders): Bookmark | null {
  const id = String(headers['last-event-id'] ?? '');
  if (id === '') return null;
  const [, runId, position] = EVENT_ID.exec(id) ?? [];
  if (runId) return { runId, position: position === 'end' ? position : Number(position) };
  throw new DomainError('INVALID_INPUT', 'Last-Event-ID must be the id of an event, as the stream gave it.');
}

/** Writes server-sent events at the reader's pace. After a fault the connection is cut, and the reader picks up again. */
export async function sendFrames(
  reply: FastifyReply,
  frames: AsyncIterable<Frame>,
  signal: AbortSignal,
): Promise<void> {
  const { raw } = reply.hijack();
  raw.writeHead(200, {
    ...(reply.getHeaders() as OutgoingHttpHeaders),
    'content-type': 'text/event-stream; charset=utf-8',
    'cache-control': 'no-store, no-transform',
    'x-accel-buffering': 'no',
  });
  raw.write(`retry: ${RETRY_MS}\n\n`);
  const keepAlive = setInterval(() => raw.writableNeedDrain || raw.write(':\n\n'), KEEP_ALIVE_MS);
  try {
    for await (const frame of frames) {
      signal.throwIfAborted();
      if (!raw.write(textOf(frame))) await once(raw, 'drain', { signal });
    }
    raw.end();
  } catch (error) {
    // This logs what is unexpected.
    if (!signal.aborted && !raw.destroyed) toPublicError(error);
    raw.destroy();
  } finally {
    clearInterval(keepAlive);
  }
}

/** JSON has no line break, so no value can end its frame, or begin another. */
function textOf({ event, bookmark, data }: Frame): string {
  const head =
    (event ? `event: ${event}\n` : '') + (bookmark ? `id: ${bookmark.runId}:${bookmark.position}\n` : '');
  return `${head}data: ${maskCallbacks(JSON.stringify(data ?? null))}\n\n`;
}
