import { MIMEType } from 'node:util';
import type { HttpHeaders } from '../../platform/http/index.js';
import { canonicalJson, type JsonObject } from '../../platform/index.js';
import type { CallFacts, CallPlace } from '../../runs/index.js';
import { MEMBER_PREFIX, type CallRequest } from '../call.js';
import { keyOf, withoutTimes } from './call-key.js';

const MAX_NAME_LENGTH = 500;
const BOUNDARY = 'boundary';

/** A call that has just been made, before it has a number. */
export interface Probe {
  facts: Omit<CallFacts, 'call'>;
  args: JsonObject;
  /** Its key with a multipart boundary left in, as the first release wrote it. */
  literalKey: string;
  /** For a model call: its key with clock times left out. */
  timelessKey?: () => string;
}

/** What a replay will know this request by. */
export function probeOf(request: CallRequest, place: CallPlace, strand?: string): Probe {
  const { args, headers } = request;
  const endpoint = request.kind === 'model' ? request.endpoint : null;
  const name = nameOf(request);
  const textOf = (given: JsonObject): string =>
    canonicalJson([place.step ?? null, name, endpoint, given, request.fault ?? null]);
  const literalKey = keyOf(textOf(args));
  const boundary = boundaryIn(headers);
  const key = boundary ? keyOf(textOf(withoutBoundary(args, boundary))) : literalKey;
  return {
    facts: { ...place, uses: name.slice(0, MAX_NAME_LENGTH), key, headers, strand },
    args,
    literalKey,
    timelessKey: endpoint === null ? undefined : () => keyOf(withoutTimes(textOf(args))),
  };
}

/** The headers but for what only the transport chose: their order, and a multipart boundary. */
export function meaningOf(headers: HttpHeaders): string {
  const boundary = boundaryIn(headers);
  const type = boundary && headers['content-type']?.replace(boundary, BOUNDARY);
  return canonicalJson(type ? { ...headers, 'content-type': type } : headers);
}

function nameOf(request: CallRequest): string {
  if (request.kind === 'tool') return request.uses;
  if (request.kind === 'member') return MEMBER_PREFIX + request.member;
  if (request.kind === 'oversized') return request.path;
  if (request.kind === 'listing') return `list.${request.tool}`;
  return typeof request.args.model === 'string' ? `model.${request.args.model}` : 'model';
}

function boundaryIn(headers: HttpHeaders = {}): string | null {
  const type = headers['content-type'] ?? '';
  return /^multipart\/[\w-]+ *;/i.test(type) ? new MIMEType(type).params.get(BOUNDARY) : null;
}

/** The parts as a list, so that no text can pass for a boundary. */
function withoutBoundary({ body, bodyBase64, ...rest }: JsonObject, boundary: string): JsonObject {
  const text = typeof bodyBase64 === 'string' ? Buffer.from(bodyBase64, 'base64').toString('latin1') : body;
  const parts = typeof text === 'string' ? `\r\n${text}`.split(`\r\n--${boundary}`) : (text ?? null);
  return {
    ...rest,
    body: body === undefined ? null : parts,
    bodyBase64: bodyBase64 === undefined ? null : parts,
  };
}
