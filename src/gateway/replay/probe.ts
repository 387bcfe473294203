import type { HttpHeaders } from '../../platform/http/index.js';
import { canonicalJson, type JsonObject } from '../../platform/index.js';
import { callName, parseCall } from '../../projects/index.js';
import type { CallFacts, CallPlace } from '../../runs/index.js';
import { MEMBER_PREFIX, type CallRequest } from '../call.js';
import { asReleased, identityOf } from '../models/request/model-request.js';
import { boundaryIn } from '../requests/fingerprint.js';
import { targetOf } from '../requests/message.js';
import { keyOf, withoutTimes } from './call-key.js';

const MAX_NAME_LENGTH = 500;
const MAX_LINE_LENGTH = 8000;

/** A call that has just been made, before it has a number. */
export interface Probe {
  facts: Omit<CallFacts, 'call'>;
  args: JsonObject;
  /**
   * For a request that the agent wrote: the keys that the first release, which kept only its arguments, may have given
   * it. That release refused any large upload, under a key that has the words of `tooLarge`.
   */
  releasedKeys?: (tooLarge?: string) => string[];
  /** For a model call: its key with clock times left out. */
  timelessKey?: () => string;
}

/** What a replay will know this request by. */
export function probeOf(request: CallRequest, place: CallPlace, strand?: string): Probe {
  const { args, fault } = request;
  const endpoint = request.kind === 'model' ? request.endpoint : null;
  const name = nameOf(request);
  const textOf = (what: unknown, uses = name, why = fault): string =>
    canonicalJson([place.step ?? null, uses, endpoint, what, why ?? null]);
  const written = request.kind === 'tool' ? request.written : undefined;
  // Only the first release recorded a tool's call without them.
  const headers = request.kind === 'tool' ? (request.headers ?? {}) : request.headers;
  const facts = { ...place, uses: name.slice(0, MAX_NAME_LENGTH), headers, strand };
  if (request.kind === 'model') {
    const { written: message, releasedArgs = args } = request;
    const asBefore = (): string => {
      const former = message ? asReleased(message) : { ...request, args: releasedArgs };
      return canonicalJson([
        place.step ?? null,
        nameOf(former),
        former.endpoint,
        former.args,
        former.fault ?? null,
      ]);
    };
    const key = keyOf(textOf(message ? [args, identityOf(message)] : args));
    const line = message && `${message.method} ${targetOf(message)}`.slice(0, MAX_LINE_LENGTH);
    return {
      facts: { ...facts, key, line },
      args,
      releasedKeys: () => [keyOf(asBefore())],
      timelessKey: () => keyOf(withoutTimes(asBefore())),
    };
  }
  if (!written) return { facts: { ...facts, key: keyOf(textOf(args)) }, args };
  const { method, path, doubt, fingerprint } = written;
  const line = `${method} ${targetOf(written)}`;
  const tool = parseCall(name)?.tool ?? '';
  const unnamed = callName({ tool, operation: `${method} ${path}` });
  return {
    facts: { ...facts, key: keyOf(textOf([line, fingerprint])), line: line.slice(0, MAX_LINE_LENGTH) },
    args,
    releasedKeys: (tooLarge) =>
      Buffer.isBuffer(written.body)
        ? [name, unnamed].flatMap((uses) => [textOf(args, uses), textOf(args, uses, doubt)]).map(keyOf)
        : [keyOf(textOf({}, `/tools/${tool}${path}`, tooLarge))],
  };
}

/** The headers but for what only the transport chose: their order, its own name, and a multipart boundary. */
export function meaningOf({ 'user-agent': _, ...headers }: HttpHeaders): string {
  const boundary = boundaryIn(headers);
  const type = boundary && headers['content-type']?.replace(boundary, 'boundary');
  return canonicalJson(type ? { ...headers, 'content-type': type } : headers);
}

function nameOf(request: CallRequest): string {
  if (request.kind === 'tool') return request.uses;
  if (request.kind === 'member') return MEMBER_PREFIX + request.member;
  if (request.kind === 'refused') return request.name;
  if (request.kind === 'listing') return `list.${request.tool}`;
  return typeof request.args.model === 'string' ? `model.${request.args.model}` : 'model';
}
