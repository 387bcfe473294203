import { isRecord } from '../../platform/index.js';
import { parseJson } from '../call.js';
import { specialHeaders } from '../requests/headers.js';
import type { Message } from '../requests/message.js';

/**
 * A request of a run that began under the first release. Such a run is bound to a snapshot that can pass no header, and
 * its approver saw none. So it keeps what it had: those headers stay behind, Pawl's key is sent, and JSON is labelled.
 */
export function asFirstReleased<Given extends Message>(message: Given): Given {
  const dropped = [...specialHeaders(message.headers), 'idempotency-key'];
  const kept = Object.entries(message.headers).filter(
    ([name]) => !dropped.includes(name) || name === 'anthropic-beta',
  );
  const isJson = Buffer.isBuffer(message.body) && isRecord(parseJson(message.body.toString()));
  return {
    ...message,
    headers: { ...Object.fromEntries(kept), ...(isJson && { 'content-type': 'application/json' }) },
  };
}
