import { HttpError, isRecord, readAll, type HttpResponse, type Json } from '../../platform/index.js';
import { valueAt, type RemoteProvider, type Table, type Template } from '../../snapshots/index.js';
import { parseJson, type Answer, type ModelRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import type { ModelPermit } from '../policy/evaluate.js';
import { urlBelow } from '../tools/http-tool.js';
import { withRetries, type RetryTerms } from '../tools/retry.js';
import { isStreamed } from './endpoints.js';
import { EVENT_STREAM, EventStream } from './event-stream.js';
import { billOf } from './usage.js';

const ANTHROPIC_VERSION = '2023-06-01';
/** Its pauses add up to 16 seconds. */
const RETRIES: RetryTerms = { retry: { maxAttempts: 7, backoff: 'exponential' }, idempotent: true };

/** Sends a request on to its provider, and counts what it cost. */
export function askRemote(
  provider: RemoteProvider,
  permit: ModelPermit,
  request: ModelRequest,
  exchange: Exchange,
): Promise<Answer> {
  const send = (each: Exchange): Promise<Answer> => askOnce(provider, permit, request, each);
  return request.retried ? withRetries(RETRIES, exchange, send) : send(exchange);
}

async function askOnce(
  provider: RemoteProvider,
  permit: ModelPermit,
  { args, headers }: ModelRequest,
  exchange: Exchange,
): Promise<Answer> {
  const { http, credentials, signal, maxBytes, bill } = exchange;
  const { model, endpoint } = permit;
  // A chat stream reports its usage only when it is asked to.
  const options = isRecord(args.stream_options) ? args.stream_options : {};
  const hideUsage =
    endpoint.name === 'chat/completions' && isStreamed(args) && options.include_usage !== true;
  const body = JSON.stringify({
    ...args,
    model: model.id,
    ...(hideUsage && { stream_options: { ...options, include_usage: true } }),
  });
  const charge = (usage: Json | undefined, received: number): void => {
    const { costUsd = 0, ...counts } = billOf(permit, usage, { sent: body.length, received });
    // An earlier try that was cut off has cost something too.
    Object.assign(bill, counts, { costUsd: (bill.costUsd ?? 0) + costUsd });
  };
  const unanswered = (error: unknown): never => {
    if (!(error instanceof HttpError) || error.mayHaveArrived) charge(undefined, 0);
    throw error;
  };

  const response = await http
    .open({
      method: 'POST',
      url: urlBelow(credentials.url(provider.baseUrl), endpoint.path),
      headers: {
        'content-type': 'application/json',
        ...(provider.type === 'anthropic' && { 'anthropic-version': ANTHROPIC_VERSION, ...headers }),
        ...credentials.headers(keyHeaderOf(provider)),
      },
      body,
      signal,
      maxBytes,
    })
    .catch(unanswered);
  if (response.status < 300 && response.headers['content-type']?.startsWith(EVENT_STREAM)) {
    const stream = new EventStream(endpoint, hideUsage);
    return relayStream(response, stream, exchange).finally(() =>
      charge(finalUsage(stream), stream.writtenBytes),
    );
  }
  const whole = await readAll(response.body).catch(unanswered);
  if (response.status < 300) charge(valueAt(parseJson(whole.toString()) as Json, ['usage']), whole.length);
  return credentials.maskAnswer({ ...response, body: whole });
}

function keyHeaderOf({ type, apiKeyFrom }: RemoteProvider): Table<Template> {
  if (apiKeyFrom === undefined) return {};
  return type === 'openai' ? { authorization: `Bearer ${apiKeyFrom}` } : { 'x-api-key': apiKeyFrom };
}

/** Anthropic's stream opens with a count of the output so far, which is too low if the stream is cut. */
function finalUsage({ usage, ended, writtenBytes }: EventStream): Json {
  if (ended || typeof usage.output_tokens !== 'number') return usage;
  return { ...usage, output_tokens: Math.max(usage.output_tokens, Math.ceil(writtenBytes / 4)) };
}

async function relayStream(
  response: HttpResponse<AsyncIterable<Buffer>>,
  stream: EventStream,
  { credentials, relay }: Exchange,
): Promise<Answer> {
  const headers = credentials.maskHeaders(response.headers);
  const masked = (events: string): Buffer => credentials.mask.bytes(Buffer.from(events));
  const parts: Buffer[] = [];
  for await (const chunk of response.body) {
    const events = masked(stream.read(chunk));
    parts.push(events);
    relay?.(headers, events);
  }
  return { status: response.status, headers, body: Buffer.concat([...parts, masked(stream.finish())]) };
}
