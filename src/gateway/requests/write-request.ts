import type { HttpHeaders } from '../../platform/http/index.js';
import { canonicalJson, type Json, type JsonObject } from '../../platform/index.js';
import type { Route } from '../../projects/index.js';
import { callError, type ToolRequest } from '../call.js';
import { fillPath, partsOf } from '../tools/http-path.js';
import { boundaryIn } from './fingerprint.js';
import type { Content, Encoding, Message, Written } from './message.js';
import { fieldsOf, FORM, readArguments } from './read-arguments.js';

type Pairs = [string, Json][];

const WITHOUT_BODY = ['GET', 'HEAD', 'DELETE', 'OPTIONS'];
const OF_THE_OLD_BODY = /^(content-(md5|digest)|x-amz-(checksum-(crc|sha).*|sdk-checksum-algorithm))$/;
const NO_BODY = Buffer.alloc(0);
const LABELS: Partial<Record<Encoding, string>> = { json: 'application/json', form: FORM };

/** The request that a call is: the one that the agent wrote, or else the one that its arguments spell. */
export function messageOf(route: Route, { args, headers = {}, written, edited }: ToolRequest): Message {
  if (written) return { ...written, headers };
  if (edited) return rewrite(route, args, { ...edited, headers });
  const encoding = route.body ?? (WITHOUT_BODY.includes(route.method) ? 'none' : 'json');
  const rest = besidesPath(route, args);
  const path = fillPath(route.path, args);
  const type = LABELS[encoding];
  return {
    method: route.method,
    path: path === '/' ? '' : path,
    query: encoding === 'none' ? queryOf(rest) : '',
    headers: type ? { 'content-type': type } : {},
    body: encode(rest, encoding),
  };
}

/** The call that an approver's edit makes of a written request. The headers that they saw name a multipart boundary. */
export function editedRequest(request: ToolRequest, args: JsonObject, seen?: HttpHeaders): ToolRequest {
  const isMultipart = request.written && Buffer.isBuffer(request.written.body) && boundaryIn(seen);
  const given = Object.entries((isMultipart ? seen : request.headers) ?? {});
  const headers = Object.fromEntries(given.filter(([name]) => !OF_THE_OLD_BODY.test(name)));
  return { ...request, args, headers, written: undefined, edited: request.written };
}

/** Each argument goes where the agent had put it, and a path that is not edited stays. */
function rewrite(route: Route, args: JsonObject, original: Written & Message): Message {
  const { method, parts, headers } = original;
  const bare = route.body ?? (WITHOUT_BODY.includes(method) ? 'none' : 'json');
  const [query, fields] = [fieldsOf(original.query), readArguments({ ...original, query: '' }, {}).args];
  const isInPath = (name: string): boolean => Object.hasOwn(parts, name);
  const isInQuery = (name: string): boolean => Object.hasOwn(query, name);
  const isInBody = (name: string): boolean => Object.hasOwn(fields, name);
  const isNew = (name: string): boolean => !isInPath(name) && !isInQuery(name) && !isInBody(name);
  const takesFields = original.encoding === 'none' ? bare !== 'none' : original.encoding !== 'opaque';
  const newInBody = (name: string): boolean =>
    takesFields || (original.encoding === 'opaque' && isBody(name));
  const pairs = Object.entries(args);
  const inBody = pairs.filter(([name]) => isInBody(name) || (isNew(name) && newInBody(name)));
  const gainsBody = original.encoding === 'none' && inBody.length > 0;
  const encoding = gainsBody ? bare : original.encoding;
  const path = fillPath(route.path, args);
  return {
    method,
    path: path === fillPath(route.path, parts) ? original.path : path,
    query: queryOf(pairs.filter(([name]) => isInQuery(name) || (isNew(name) && !newInBody(name)))),
    headers: gainsBody ? { ...headers, 'content-type': LABELS[encoding] ?? '' } : headers,
    body:
      canonicalJson(Object.fromEntries(inBody)) === canonicalJson(fields)
        ? original.body
        : encode(inBody, encoding),
  };
}

const isBody = (name: string): boolean => name === 'body' || name === 'bodyBase64';

function besidesPath({ path }: Route, args: JsonObject): Pairs {
  const parts = partsOf(path);
  return Object.entries(args).filter(([name]) => !parts.includes(name));
}

const queryOf = (pairs: Pairs): string => formOf(pairs).replaceAll('+', '%20');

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

function encode(pairs: Pairs, encoding: Encoding): Content {
  if (encoding === 'none') return NO_BODY;
  if (encoding === 'form') return Buffer.from(formOf(pairs));
  const fields = Object.fromEntries(pairs);
  if (encoding === 'json') return Buffer.from(JSON.stringify(fields));
  if (pairs.length === 0) return NO_BODY;
  if (typeof fields.body === 'string') return Buffer.from(fields.body);
  if (typeof fields.bodyBase64 === 'string') return Buffer.from(fields.bodyBase64, 'base64');
  throw callError('ARGUMENTS_INVALID', 'An edit gives such a body as the text of "body" or "bodyBase64".');
}
