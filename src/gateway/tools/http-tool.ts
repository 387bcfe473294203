import type { HttpHeaders, HttpResponse, Incoming } from '../../platform/http/index.js';
import { addressOf, ANY_SECRET, type Operation, type Route, type Tool } from '../../projects/index.js';
import { callError, type ToolRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import { targetOf, type Content } from '../requests/message.js';
import { messageOf } from '../requests/write-request.js';

type HttpTool = Extract<Tool, { type: 'http' }>;

/** A request as it leaves. */
export interface Outgoing {
  method: string;
  url: URL;
  /** The path and the query, byte for byte. `url` may spell them otherwise. */
  target: string;
  headers: HttpHeaders;
  /** `digestOf` gives its SHA-256, also when it is on disk. */
  body: Content;
}

export function sendHttp(
  tool: HttpTool,
  route: Route,
  operation: Operation,
  request: ToolRequest,
  exchange: Exchange,
): Promise<HttpResponse<Incoming>> {
  const { http, signal, maxBytes } = exchange;
  const outgoing = outgoingOf(tool, route, operation, request, exchange);
  return http.open({ ...outgoing, signal, maxBytes });
}

/** The request that was checked, below the tool's base URL and with its headers. */
function outgoingOf(
  { http: settings }: HttpTool,
  route: Route,
  { sideEffects }: Operation,
  request: ToolRequest,
  { credentials, idempotencyKey }: Exchange,
): Outgoing {
  const { method, path, query, headers, body } = messageOf(route, request);
  const base = credentials.url(settings.baseUrl);
  const target = targetOf({
    path: path ? base.pathname.replace(/\/$/, '') + path : base.pathname,
    query: [base.search.slice(1), besidesFixed(query, addressOf(settings.baseUrl))].filter(Boolean).join('&'),
  });
  return {
    method,
    url: new URL(base.origin + target),
    target,
    headers: {
      ...(sideEffects && { 'idempotency-key': idempotencyKey }),
      ...headers,
      ...credentials.headers(settings.headers),
    },
    body,
  };
}

/** A field of the base URL's query is sent once. An agent may repeat it, as a link does, or stand in for its secret. */
function besidesFixed(query: string, { searchParams: fixed }: URL): string {
  if (fixed.size === 0) return query;
  const isOwn = (field: string): boolean => {
    const [[name, value] = ['', '']] = new URLSearchParams(field);
    const values = fixed.getAll(name);
    if (values.length === 0) return true;
    if (values.some((each) => each === value || each.includes(ANY_SECRET))) return false;
    throw callError('ARGUMENTS_INVALID', `arguments.${name} is set by the tool's base URL.`);
  };
  return query.split('&').filter(isOwn).join('&');
}
