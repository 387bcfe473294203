// Each client reads an error in its own way, and some would try again what cannot succeed or must not be repeated.

import type { IncomingMessage, ServerResponse } from 'node:http';
import { jsonAnswer, type Answer, type CallError } from '../call.js';
import { formatEvent } from '../models/event-stream.js';
import { reply } from './replies.js';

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
/** SDKs try again after any 5xx, so only these get one. A side effect whose answer was lost is not among them. */
const WORTH_RETRYING = ['UNREACHABLE', 'CONNECTION_LOST'];
const [BAD_GATEWAY, FAILED_DEPENDENCY] = [502, 424];
const MAX_REASON_LENGTH = 500;
const SLACK_METHOD = /\/\w+(\.\w+)+$/;

interface Refusal {
  status: number;
  code: string;
  /** The rule, on one line of ASCII. */
  reason: string;
  /** The rule, and the YAML that would allow the call. */
  message: string;
}

/**
 * `pawl-error` tells it from a tool's own answer. A run that began under the first release is answered as it was
 * then, since its journal may hold the retries that followed.
 */
export function replyWithError(
  response: ServerResponse,
  { code, message: cause, remedy }: CallError,
  asFirstReleased = false,
): void {
  const rule = `${code}: ${cause}`;
  const mayRetry = WORTH_RETRYING.includes(code);
  const refusal = {
    status: STATUS_BY_CODE[code] ?? (mayRetry || asFirstReleased ? BAD_GATEWAY : FAILED_DEPENDENCY),
    code,
    reason: rule.replace(/[^ -~]/g, '?').slice(0, MAX_REASON_LENGTH),
    message: remedy ? `${rule}\nTo allow it, add this to the project and apply it:\n${remedy}` : rule,
  };
  if (response.headersSent)
    return void response.end(formatEvent({ event: 'error', data: JSON.stringify(errorOf(refusal)) }));
  const answer = asFirstReleased ? inJson(refusal) : answerTo(response.req, refusal);
  const headers = { ...answer.headers, 'pawl-error': code, 'x-should-retry': `${mayRetry}` };
  // All that urllib and `raise_for_status` show of an answer.
  response.statusMessage = refusal.reason;
  reply(response, { ...answer, headers });
}

function answerTo({ headers, url = '' }: IncomingMessage, refusal: Refusal): Answer {
  const { authorization = '', 'user-agent': client = '' } = headers;
  const { status, message } = refusal;
  if (authorization.includes('/s3/aws4_request')) return forS3(refusal);
  if (client.includes('@slack:web-api/') && status !== BAD_GATEWAY) return forSlack(refusal, url);
  // Git prints the body of an error only if it is plain text.
  if (client.startsWith('git/'))
    return { status, headers: { 'content-type': 'text/plain; charset=utf-8' }, body: Buffer.from(message) };
  return inJson(refusal);
}

const inJson = (refusal: Refusal): Answer => jsonAnswer(errorOf(refusal), refusal.status);

/** In a shape from which the common SDKs read a message. */
const errorOf = ({ code, message }: Refusal): object => ({
  type: 'error',
  message,
  error: { type: code, code, message },
});

function forS3({ status, code, message }: Refusal): Answer {
  const text = message.replace(/[<>&]/g, (character) => `&#${character.charCodeAt(0)};`);
  const body = Buffer.from(`<Error><Code>${code}</Code><Message>${text}</Message></Error>`);
  return { status, headers: { 'content-type': 'application/xml' }, body };
}

/**
 * Slack's client for Node tries any HTTP error again for half an hour, since Slack itself refuses with a 200. It takes
 * a 200 to an upload for success, though. There it gives up only on a 429 that names no time, and quotes that header.
 */
function forSlack({ reason, message }: Refusal, url: string): Answer {
  const answer = jsonAnswer({ ok: false, error: message });
  return SLACK_METHOD.test(url)
    ? answer
    : { ...answer, status: 429, headers: { ...answer.headers, 'retry-after': reason } };
}
