import type { HttpHeaders, HttpResponse } from '../platform/http/index.js';
import { DomainError, findLossyJson, isRecord, type JsonObject } from '../platform/index.js';
import type { RunError } from '../runs/index.js';
import { isDenseJson } from './density.js';
import type { Written, WrittenToModel } from './requests/message.js';
import type { Spool } from './tools/spool.js';

interface Request {
  args: JsonObject;
  /** Those of the guest's own headers that have a meaning. */
  headers?: HttpHeaders;
  /** Why the request could not be read. It is denied, and journaled, like any other. */
  fault?: string;
}

export interface ToolRequest extends Request {
  kind: 'tool';
  uses: string;
  /** The HTTP request that `args` were read out of. Without one, they spell the request. */
  written?: Written;
  /** The one that the agent had written, once an approver has given other `args`. */
  edited?: Written;
}

/** Asks an MCP server what it offers. */
export interface ListingRequest extends Request {
  kind: 'listing';
  tool: string;
}

export interface ModelRequest extends Request {
  kind: 'model';
  /** Such as `chat/completions`. */
  endpoint: string;
  /** The HTTP request that `args` were read out of. Without one, they are the body. */
  written?: WrittenToModel;
  /** What the first release sent in place of `args`, for a model loop. */
  releasedArgs?: JsonObject;
  /** For a caller that does not try again by itself, as a vendor's SDK does. */
  retried?: boolean;
}

/** One that is for no tool or model, or too large to be read. All that is known of it is where it was sent. */
export interface RefusedRequest extends Request {
  kind: 'refused';
  name: string;
  code: string;
  fault: string;
  /** Set when its only fault is that no tool has this address. */
  unrouted?: { origin: string; method: string; path: string };
}

/** A member is known to the journal as `sdk.<name>`. */
export const MEMBER_PREFIX = 'sdk.';

/** To one of the SDK's own members, such as `emit`. Pawl itself answers it. */
export interface MemberRequest extends Request {
  kind: 'member';
  member: string;
  /** A file that is read only if the call is new. It is no part of what a replay knows the call by. */
  content?: { bytes: number; stream: AsyncIterable<Buffer> };
}

/** What an agent asks of the outside, which the evaluator decides. */
export type OutwardRequest = ToolRequest | ListingRequest | ModelRequest | RefusedRequest;

/** What an agent asks of the gateway, by whichever route it came. */
export type CallRequest = OutwardRequest | MemberRequest;

/** What a tool or a model said, with secrets masked. */
export interface Answer extends HttpResponse {
  /** In place of `body`, when that is too large for memory. Only a request that the agent wrote can get one. */
  large?: Spool;
}

/** A call that was refused, or that failed. An agent may catch it and go on. */
export class CallError extends DomainError {
  readonly status?: number;
  readonly body?: string;
  /** Of a denial: the lines of YAML that would allow the call. */
  remedy?: string;

  constructor({ code, message }: RunError, answer?: { status: number; body: string }) {
    super(code, message);
    this.status = answer?.status;
    this.body = answer?.body;
  }
}

export const callError = (code: string, message: string): CallError => new CallError({ code, message });

export function argumentsOf(value: unknown): Pick<Request, 'args' | 'fault'> {
  if (!isRecord(value)) return { args: {}, fault: 'The arguments must be a JSON object.' };
  const loss = findLossyJson(value, 'arguments', { largeNumbers: true });
  return loss ? { args: {}, fault: loss.message } : { args: value as JsonObject };
}

/** Undefined when the text is not JSON, or has too many parts to be read. */
export function parseJson(text: string): unknown {
  if (isDenseJson(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function jsonAnswer(value: unknown, status = 200, type = 'application/json'): Answer {
  return { status, headers: { 'content-type': type }, body: Buffer.from(JSON.stringify(value)) };
}

export function pick(headers: HttpHeaders, names: readonly string[]): HttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => names.includes(name)));
}
