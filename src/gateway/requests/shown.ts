// What people get to see of a request, besides its name.
import type { CallRequest } from '../call.js';
import { specialHeaders } from './headers.js';

/** The body of a call's journal entries. Where its arguments may not say all that the request does, the text is there too. */
export function journaledArguments(request: CallRequest): Buffer {
  const { doubt, body, encoding } = (request.kind === 'tool' && request.written) || {};
  const isInDoubt = doubt && encoding !== 'opaque' && Buffer.isBuffer(body) && body.length > 0;
  return Buffer.from(
    JSON.stringify(isInDoubt ? { ...request.args, bodyText: body.toString() } : request.args),
  );
}

/** For an approver: a line for each header that passes only by `passHeaders`. */
export function describeHeaders({ headers = {} }: CallRequest): string {
  return specialHeaders(headers)
    .sort()
    .map((name) => `\n${name}: ${headers[name]}`)
    .join('');
}
