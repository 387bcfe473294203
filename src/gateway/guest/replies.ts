import type { ServerResponse } from 'node:http';
import type { Answer } from '../call.js';
import { quoteLargeIntegers } from '../json-text.js';
import { readAnswer } from '../tools/answer-value.js';

export function reply(response: ServerResponse, { status, headers, body }: Answer): void {
  const hasNoBody = response.req.method === 'HEAD' || status === 204 || status === 304;
  response.writeHead(status, hasNoBody ? headers : { ...headers, 'content-length': body.length }).end(body);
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
