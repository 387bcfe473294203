import { HttpError, type HttpResponse, type Incoming } from '../../platform/http/index.js';
import { MIB, withAbort } from '../../platform/index.js';
import { CallError, type Answer } from '../call.js';
import type { Exchange, Outlet } from '../exchange.js';
import { isEventStream } from '../models/event-stream.js';
import { StreamMasker } from '../secrets/stream-masker.js';
import type { Spool } from './spool.js';

/** An answer that is over by then goes to the agent in one piece, and may be tried again. */
const STREAM_AFTER_MS = 250;

export type Download = HttpResponse<Spool> & { error?: HttpError };

/** The answer broke off after the agent had been given its start. A resumed run is given the same. */
export class CutShort extends CallError {
  constructor(
    error: HttpError,
    readonly answer: Answer,
  ) {
    super(error);
  }
}

/** Takes in the answer to a request that the agent wrote. It is masked, kept and passed on as it comes. */
export function download(
  open: (exchange: Exchange) => Promise<HttpResponse<Incoming>>,
  outlet: Outlet,
  exchange: Exchange,
): Promise<Download> {
  return withAbort(exchange.signal, async (controller) => {
    const { credentials } = exchange;
    const response = await open({ ...exchange, signal: controller.signal, maxBytes: outlet.maxBytes });
    const { status } = response;
    const headers = credentials.maskHeaders(response.headers);
    const masker = new StreamMasker(credentials.mask, response.headers['content-type']);
    const body = outlet.newSpool();
    let isLive = false;
    let shown = 0;
    let toCome = response.body.length;
    const keep = async (piece: Buffer): Promise<void> => {
      await body.fill([piece]);
      if (!isLive) return;
      // A client that knows the length goes on at the last byte, so that one waits until the answer is journaled.
      const end = Math.min(body.length, Number(headers['content-length'] ?? Infinity) - 1);
      if (shown === 0 || end > shown) outlet.relay(headers, body.subarray(shown, end), status);
      shown = end;
    };
    const goLive = async (): Promise<void> => {
      isLive = true;
      if (toCome && masker.keepLength())
        headers['content-length'] = `${body.length + masker.pendingBytes + toCome}`;
      outlet.onLeft(() => controller.abort(new HttpError('CONNECTION_LOST', 'The agent stopped reading.')));
      await keep(masker.take());
    };

    let timer: NodeJS.Timeout | undefined;
    let due =
      status < 300 &&
      new Promise<'due'>((resolve) => {
        timer = setTimeout(resolve, isEventStream(headers['content-type']) ? 0 : STREAM_AFTER_MS, 'due');
      });
    try {
      const chunks = response.body[Symbol.asyncIterator]();
      for (let next = chunks.next(); ; next = chunks.next()) {
        if (due && (await Promise.race([due, next])) === 'due') {
          due = false;
          if (outlet.isHeard()) await goLive();
        }
        const result = await next;
        if (result.done) break;
        if (outlet.isHeard()) exchange.noteProgress?.();
        toCome &&= toCome - result.value.length;
        masker.push(result.value);
        if (isLive || masker.pendingBytes > MIB) await keep(masker.take());
      }
      await body.fill([masker.take(true)]);
      return { status, headers, body };
    } catch (error) {
      controller.abort(error);
      if (isLive && error instanceof HttpError) return { status, headers, body, error };
      await body.close();
      throw error;
    } finally {
      clearTimeout(timer);
    }
  });
}

/** One that the database can take comes into memory, in its turn. Throws `CutShort` if it broke off. */
export async function answerOf({ body, error, ...head }: Download, exchange: Exchange): Promise<Answer> {
  const answer =
    body.length > exchange.maxBytes
      ? { ...head, body: Buffer.alloc(0), large: body }
      : { ...head, body: await exchange.intake.read(body, exchange.signal) };
  if (error) throw new CutShort(error, answer);
  return answer;
}
