import type { ServerResponse } from 'node:http';
import { jsonAnswer, type Answer, type CallError } from '../call.js';
import { quoteLargeIntegers } from '../json-text.js';
import { formatEvent } from '../models/event-stream.js';
import { readAnswer } from '../tools/answer-value.js';

const STATUS_BY_CODE: Record<string, number> = {
  REVOKED: 403,
  NOT_GRANTED: 403,
  NOT_IN_MANIFEST: 403,
  EFFECT_NOT_PERMITTED: 403,
  APPROVAL_REJECTED: 403,
  EGRESS_DENIED: 403,
  BUDGET_EXCEEDED: 403,
  PRICE_UNKNOWN: 403,
  HEADER_NOT_ALLOWED: 403,
  ADDRESS_AMBIGUOUS: 403,
  ARGUMENTS_INVALID: 400,
  LIMIT_EXCEEDED: 413,
};
const MAX_REASON_LENGTH = 500;
const WORTH_RETRYING = ['UNREACHABLE', 'CONNECTION_LOST'];

export function reply(response: ServerResponse, { status, headers, body }: Answer): void {
  const hasNoBody = response.req.method === 'HEAD' || status === 204 || status === 304;
  response.writeHead(status, hasNoBody ? headers : { ...headers, 'content-length': body.length }).end(body);
}

/** In a shape from which the common SDKs read a message. `pawl-error` tells it from a tool's own answer. */
export function replyWithError(response: ServerResponse, { code, message: cause, remedy }: CallError): void {
  const reason = `${code}: ${cause}`;
  const message = remedy
    ? `${reason}\nTo allow it, add this to the project and apply it:\n${remedy}`
    : reason;
  const error = { type: 'error', message, error: { type: code, code, message } };
  if (response.headersSent)
    return void response.end(formatEvent({ event: 'error', data: JSON.stringify(error) }));
  // AWS's SDKs send a request again after any 502, even one that may have taken effect.
  const isFinalForAws =
    response.req.headers.authorization?.startsWith('AWS4-') && !WORTH_RETRYING.includes(code);
  const status = STATUS_BY_CODE[code] ?? (isFinalForAws ? 424 : 502);
  const isForS3 = response.req.headers.authorization?.includes('/s3/aws4_request');
  const answer = isForS3 ? s3Error(status, code, message) : jsonAnswer(error, status);
  const headers = {
    ...answer.headers,
    'pawl-error': code,
    'x-should-retry': `${WORTH_RETRYING.includes(code)}`,
  };
  // All that urllib and `raise_for_status` show of an answer.
  response.statusMessage = reason.replace(/[^ -~]/g, '?').slice(0, MAX_REASON_LENGTH);
  reply(response, { ...answer, headers });
}

function s3Error(status: number, code: string, message: string): Answer {
  const text = message.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const body = Buffer.from(`<Error><Code>${code}</Code><Message>${text}</Message></Error>`);
  return { status, headers: { 'content-type': 'application/xml' }, body };
}

/** For the SDK's `call`: UTF-8 that is JSON or text, with the tool's own status in a header. */
export function forSdk(answer: Answer, exactIntegers: boolean): Answer {
  const { text, isJson } = readAnswer(answer);
  const parsed = isJson && answer.status < 300;
  return {
    status: 200,
    headers: {
      'content-type': parsed ? 'application/json' : 'text/plain',
      'pawl-status': `${answer.status}`,
    },
    body: Buffer.from(parsed && !exactIntegers ? quoteLargeIntegers(text) : text),
  };
}
