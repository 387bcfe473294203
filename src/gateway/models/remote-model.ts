import { HttpError, type HttpResponse } from '../../platform/http/index.js';
import { isRecord, type Json } from '../../platform/index.js';
import { valueAt, type RemoteProvider } from '../../projects/index.js';
import { parseJson, type Answer, type ModelRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import type { ModelPermit } from '../policy/permit.js';
import type { Masker } from '../secrets/masker.js';
import { withRetries, type RetryTerms } from '../tools/retry.js';
import { billOf } from './cost/bill.js';
import type { Outcome } from './cost/outcome.js';
import type { Endpoint } from './endpoints.js';
import { EVENT_STREAM, EventStream, isEventStream } from './event-stream.js';
import { errorIn, holdsOnlyError } from './failure.js';
import { asksForUsage, outgoingOf } from './request/outgoing.js';
import { StreamTally } from './cost/stream-tally.js';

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
  request: ModelRequest,
  exchange: Exchange,
): Promise<Answer> {
  const { http, credentials, intake, signal, maxBytes, bill } = exchange;
  const { endpoint } = permit;
  const charge = (outcome: Outcome): void => {
    const { costUsd = 0, ...counts } = billOf(permit, request, outcome);
    // An earlier try that was cut off has cost something too.
    Object.assign(bill, counts, { costUsd: (bill.costUsd ?? 0) + costUsd });
  };
  const unanswered = (error: unknown): never => {
    if (!(error instanceof HttpError) || error.mayHaveArrived)
      charge({ answer: null, writtenBytes: 0, isCut: true });
    throw error;
  };

  const outgoing = outgoingOf(provider, permit, request, credentials);
  const response = await http.open({ ...outgoing, signal, maxBytes }).catch(unanswered);
  const maskerOf = (isError: boolean): Masker => (isError ? credentials.mask : credentials.maskLong);
  if (response.status < 300 && isEventStream(response.headers['content-type'])) {
    const stream = new EventStream(endpoint, asksForUsage(permit, request.args), (event, isError) =>
      maskerOf(isError).bytes(Buffer.from(event), EVENT_STREAM).toString(),
    );
    return relayStream(response, stream, exchange).finally(() => charge(stream.tally.outcome));
  }
  const { body } = await intake
    .receive(response)
    .then((arrival) => intake.load(arrival, signal))
    .catch(unanswered);
  const parsed = (parseJson(body.toString()) ?? null) as Json;
  const answer = endpoint.api === 'gemini' && Array.isArray(parsed) ? joined(endpoint, parsed) : parsed;
  if (response.status < 300 && (valueAt(answer, ['usage']) || !holdsOnlyError(answer)))
    charge({ answer, writtenBytes: body.length });
  const mayBeRaw = endpoint.meter === 'speech' || endpoint.meter === 'transcription';
  const isError = response.status >= 300 || (!isRecord(answer) && !mayBeRaw) || errorIn(answer) !== null;
  return credentials.maskAnswer({ ...response, body }, maskerOf(isError));
}

/** Without `alt=sse`, Gemini's stream is a list of its events. */
function joined(endpoint: Endpoint, events: Json[]): Json {
  const tally = new StreamTally(endpoint);
  for (const event of events) tally.add('', event, event);
  return tally.outcome.answer;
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
