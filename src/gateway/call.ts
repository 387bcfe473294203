import type { HttpHeaders, HttpResponse } from '../platform/http/index.js';
import { DomainError, findLossyJson, isRecord, type JsonObject } from '../platform/index.js';
import type { RunError } from '../runs/index.js';
import { isDenseJson } from './density.js';

/** How a request to `tool_url` was written, which its arguments alone do not say. */
export interface Wire {
  /** The arguments that were in the query. */
  query: string[];
  /** `opaque` is a body that is neither a JSON object nor a form. It is the argument `body` or `bodyBase64`. */
  encoding: 'none' | 'json' | 'form' | 'opaque';
  trailingSlash: boolean;
}

interface Request {
  args: JsonObject;
  /** Those of the guest's own headers that may be passed on. */
  headers?: HttpHeaders;
  /** Why the request could not be read. It is denied, and journaled, like any other. */
  fault?: string;
}

export interface ToolRequest extends Request {
  kind: 'tool';
  uses: string;
  wire?: Wire;
}

/** Asks an MCP server what it offers. */
export interface ListingRequest extends Request {
  kind: 'listing';
  tool: string;
}

export interface ModelRequest extends Request {
  kind: 'model';
  /** Below `/v1/`, such as `chat/completions`. */
  endpoint: string;
  /** The body as the guest wrote it, if `args` has rounded an integer of it. */
  exactJson?: string;
  /** For a caller that does not try again by itself, as a vendor's SDK does. */
  retried?: boolean;
}

/** One that was too large to be read. All that is known of it is where it was sent. */
export interface OversizedRequest extends Request {
  kind: 'oversized';
  path: string;
  fault: string;
}

/** A member is known to the journal as `sdk.<name>`. */
export const MEMBER_PREFIX = 'sdk.';

/** To one of the SDK's own members, such as `emit`. Pawl itself answers it. */
export interface MemberRequest extends Request {
  kind: 'member';
  member: string;
}

/** What an agent asks of the outside, which the evaluator decides. */
export type OutwardRequest = ToolRequest | ListingRequest | ModelRequest | OversizedRequest;

/** What an agent asks of the gateway, by whichever route it came. */
export type CallRequest = OutwardRequest | MemberRequest;

/** What a tool or a model said, with secrets masked. */
export type Answer = HttpResponse;

/** A call that was refused, or that failed. An agent may catch it and go on. */
export class CallError extends DomainError {
  readonly status?: number;
  readonly body?: string;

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
