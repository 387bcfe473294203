import type { HttpHeaders } from '../../platform/http/index.js';
import type { Json } from '../../platform/index.js';
import type { Operation, Route, Tool } from '../../projects/index.js';
import { callError, type ToolRequest, type Wire } from '../call.js';
import type { Exchange } from '../exchange.js';
import { fillPath, partsOf } from './http-path.js';
import type { Arrival } from './intake.js';

type Pairs = [string, Json][];

const WITHOUT_BODY = ['GET', 'HEAD', 'DELETE', 'OPTIONS'];

/** Builds the request anew from the arguments that were checked, so that the tool reads nothing else. */
export async function sendHttp(
  { http: settings }: Extract<Tool, { type: 'http' }>,
  { method, path }: Route,
  { sideEffects }: Operation,
  { args, wire, headers: own }: ToolRequest,
  { http, credentials, intake, signal, maxBytes, idempotencyKey }: Exchange,
): Promise<Arrival> {
  const parts = partsOf(path);
  const rest = Object.entries(args).filter(([name]) => !parts.includes(name));
  const bodyless = WITHOUT_BODY.includes(method);
  const encoding = wire?.encoding ?? (bodyless ? 'none' : 'json');
  const inQuery = (name: string): boolean => wire?.query.includes(name) || (encoding === 'none' && bodyless);

  const url = urlBelow(credentials.url(settings.baseUrl), fillPath(path, args), wire?.trailingSlash);
  addQuery(
    url,
    rest.filter(([name]) => inQuery(name)),
  );
  const { body, type } = encodeBody(
    rest.filter(([name]) => !inQuery(name)),
    encoding,
  );
  const headers: HttpHeaders = {
    ...own,
    ...(type && { 'content-type': type }),
    ...(sideEffects && { 'idempotency-key': idempotencyKey }),
    ...credentials.headers(settings.headers),
  };
  return intake.receive(await http.open({ method, url, headers, body, signal, maxBytes }));
}

/** Keeps the base URL's own path and query. */
export function urlBelow(base: URL, path: string, trailingSlash = false): URL {
  const url = new URL(base);
  if (path !== '/') url.pathname = base.pathname.replace(/\/$/, '') + path;
  if (trailingSlash && !url.pathname.endsWith('/')) url.pathname += '/';
  return url;
}

function addQuery(url: URL, pairs: Pairs): void {
  const fixed = pairs.find(([name]) => url.searchParams.has(name));
  if (fixed) throw callError('ARGUMENTS_INVALID', `arguments.${fixed[0]} is set by the tool's base URL.`);
  url.search = [url.search, formOf(pairs).replaceAll('+', '%20')].filter(Boolean).join('&');
}

/** A list repeats its name, null is left out, and an object is its JSON. */
function formOf(pairs: Pairs): string {
  const fields = pairs.flatMap(([name, value]) =>
    [value]
      .flat()
      .filter((item) => item !== null)
      .map((item): [string, string] => [name, typeof item === 'string' ? item : JSON.stringify(item)]),
  );
  return new URLSearchParams(fields).toString();
}

function encodeBody(pairs: Pairs, encoding: Wire['encoding']): { body?: string | Buffer; type?: string } {
  const fields = Object.fromEntries(pairs);
  if (encoding === 'none' && pairs.length === 0) return {};
  if (encoding === 'form') return { body: formOf(pairs), type: 'application/x-www-form-urlencoded' };
  if (encoding === 'opaque' && typeof fields.body === 'string') return { body: fields.body };
  if (encoding === 'opaque' && typeof fields.bodyBase64 === 'string') {
    return { body: Buffer.from(fields.bodyBase64, 'base64') };
  }
  return { body: JSON.stringify(fields), type: 'application/json' };
}
