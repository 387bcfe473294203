import { sha256, type Json, type JsonObject } from '../../../platform/index.js';
import { argumentsOf, parseJson, type ModelRequest } from '../../call.js';
import { findRoundingFault } from '../../json-text.js';
import type { ModelMessage, WrittenToModel } from '../../requests/message.js';
import { ENDPOINTS } from '../endpoints.js';
import { isForm, readFormBody } from './form-body.js';
import { readJsonBody } from './json-body.js';
import { meaningfulHeaders } from './model-headers.js';
import { readModelPath } from './model-paths.js';

export function readModelRequest(http: ModelMessage): ModelRequest {
  const { root, endpoint, model } = readModelPath(http.method, http.path, http.headers);
  const { args, fault } = readBody(endpoint, http);
  return {
    kind: 'model',
    endpoint,
    args: model === undefined ? args : { ...args, model },
    fault: fault ?? findDisguise(http),
    headers: meaningfulHeaders(http.headers),
    written: { ...http, root, query: withoutKey(http.query) },
  };
}

/** What tells two requests apart whose endpoint and arguments are equal. */
export function identityOf({ providers, root, query, headers, body }: WrittenToModel): Json {
  const isRounded = !isForm(headers['content-type']) && findRoundingFault(body.toString());
  return [providers ?? null, root, query, isRounded ? sha256(body) : null];
}

/** The request as the first release read it, which is what its journals know it by. */
export function asReleased({ method, path, body }: WrittenToModel): ModelRequest {
  const below = path.replace(/^(\/v1(?=\/(messages|models)))?\//, '');
  const endpoint = method === 'POST' ? below : `${below} by ${method}`;
  return { kind: 'model', endpoint, ...argumentsOf(parseJson(body.toString())) };
}

function readBody(
  endpoint: string,
  { method, headers, body }: ModelMessage,
): { args: JsonObject; fault?: string } {
  const type = headers['content-type'] ?? '';
  if (method === 'GET') return { args: {} };
  return ENDPOINTS.get(endpoint)?.takesFiles && isForm(type) ? readFormBody(body, type) : readJsonBody(body);
}

/** What would have the vendor read another request than the gateway has. */
function findDisguise({ query, headers }: ModelMessage): string | undefined {
  if ((headers['content-encoding'] ?? 'identity') !== 'identity') return 'The body must not be compressed.';
  // Google's front end takes headers, and even the body, from parameters that start with `$`.
  const name = [...new URLSearchParams(query).keys()].find((each) =>
    /^(_*(model|(http)?_?method)|\$(?!alt$).*)$/is.test(each),
  );
  return name && `The query must not have "${name}".`;
}

/** Gemini takes its key in the query too. An agent's credentials never leave. */
function withoutKey(query: string): string {
  return query
    .split('&')
    .filter((pair) => !pair.startsWith('key='))
    .join('&');
}
