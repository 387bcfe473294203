import { HttpError, type HttpResponse } from '../../platform/http/index.js';
import { isRecord, type Json } from '../../platform/index.js';
import { textOf, valueAt, type RemoteProvider, type Table, type Template } from '../../projects/index.js';
import { parseJson, type Answer, type ModelRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import { withMembers } from '../json-text.js';
import type { ModelPermit } from '../policy/permit.js';
import type { Masker } from '../secrets/masker.js';
import { urlBelow } from '../tools/http-tool.js';
import { withRetries, type RetryTerms } from '../tools/retry.js';
import { isStreamed } from './endpoints.js';
import { EVENT_STREAM, EventStream, isEventStream } from './event-stream.js';
import { errorIn, holdsOnlyError } from './failure.js';
import { billOf } from './usage.js';

const ANTHROPIC_VERSION = '2023-06-01';
/** Its pauses add up to 16 seconds. */
const RETRIES: RetryTerms<Answer> = {
  retry: { maxAttempts: 7, backoff: 'exponential' },
  idempotent: true,
  failedInDisguise: ({ body }) => holdsOnlyError(parseJson(body.toString())),
};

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
  { args, headers, exactJson }: ModelRequest,
  exchange: Exchange,
): Promise<Answer> {
  const { http, credentials, intake, signal, maxBytes, bill } = exchange;
  const { model, endpoint } = permit;
  // A chat stream reports its usage only when it is asked to.
  const options = isRecord(args.stream_options) ? args.stream_options : {};
  const hideUsage =
    endpoint.name === 'chat/completions' && isStreamed(args) && options.include_usage !== true;
  const own = { model: model.id, ...(hideUsage && { stream_options: { ...options, include_usage: true } }) };
  const body = exactJson ? withMembers(exactJson, own) : JSON.stringify({ ...args, ...own });
  const charge = (answer: Json, received: number): void => {
    const { costUsd = 0, ...counts } = billOf(permit, args, answer, { sent: body.length, received });
    // An earlier try that was cut off has cost something too.
    Object.assign(bill, counts, { costUsd: (bill.costUsd ?? 0) + costUsd });
  };
  const unanswered = (error: unknown): never => {
    if (!(error instanceof HttpError) || error.mayHaveArrived) charge(null, 0);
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
  const maskerOf = (isError: boolean): Masker => (isError ? credentials.mask : credentials.maskLong);
  if (response.status < 300 && isEventStream(response.headers['content-type'])) {
    const stream = new EventStream(endpoint, hideUsage, (event, isError) =>
      maskerOf(isError).bytes(Buffer.from(event), EVENT_STREAM).toString(),
    );
    return relayStream(response, stream, exchange).finally(() =>
      charge({ usage: finalUsage(stream), service_tier: stream.serviceTier }, stream.writtenBytes),
    );
  }
  const { body: whole } = await intake
    .receive(response)
    .then((arrival) => intake.load(arrival, signal))
    .catch(unanswered);
  const answer = (parseJson(whole.toString()) ?? null) as Json;
  if (response.status < 300 && (valueAt(answer, ['usage']) || !holdsOnlyError(answer)))
    charge(answer, whole.length);
  const isError = response.status >= 300 || !isRecord(answer) || errorIn(answer) !== null;
  return credentials.maskAnswer({ ...response, body: whole }, maskerOf(isError));
}

function keyHeaderOf({ type, apiKeyFrom: key }: RemoteProvider): Table<Template> {
  if (key === undefined) return {};
  if (type === 'anthropic') return { 'x-api-key': key };
  const bearer = `Bearer ${textOf(key)}`;
  return { authorization: typeof key === 'string' ? bearer : { literal: bearer } };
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
  const parts: Buffer[] = [];
  for await (const chunk of response.body) {
    const events = Buffer.from(stream.read(chunk));
    parts.push(events);
    relay?.(headers, events);
  }
  return { status: response.status, headers, body: Buffer.concat([...parts, Buffer.from(stream.finish())]) };
}
