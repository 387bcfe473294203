import { isUtf8 } from 'node:buffer';
import type { HttpHeaders } from '../../platform/http/index.js';
import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { callName, nameOfRoute, operationOf, type Hydrated, type SchemaRef } from '../../projects/index.js';
import { fitText, type Readings } from '../../runs/index.js';
import { argumentsOf, parseJson, pick, type ToolRequest, type Wire } from '../call.js';
import { findRoundingFault } from '../json-text.js';
import { matchRoute } from '../tools/http-path.js';

/** Others could change what a request does, or who it is from, behind the evaluator's back. */
const PASSED_HEADERS = [
  'accept',
  'accept-language',
  'if-match',
  'if-none-match',
  'if-modified-since',
  'if-unmodified-since',
];

export interface RawRequest {
  method: string;
  /** Below the tool's URL, exactly as it was sent. */
  path: string;
  query: string;
  headers: HttpHeaders;
  body: Buffer;
}

/** Reads a request to `tool_url` as the call that it stands for, so that both routes get one verdict. */
export async function readToolRequest(
  snapshot: Hydrated | null,
  name: string,
  raw: RawRequest,
): Promise<ToolRequest> {
  const tool = snapshot?.graph.tools[name];
  const path = raw.path || '/';
  const match = tool?.operations ? matchRoute(tool, raw.method, path) : null;
  // No operation's name has a space, so the manifest refuses this one.
  const operation =
    (tool?.operations ? match?.operation : nameOfRoute(raw.method, path)) ?? `${raw.method} ${path}`;
  const query = fieldsOf(raw.query);
  const { encoding, fields, fault } = readBody(raw);
  const sources = [match?.parts ?? {}, query, fields];
  const given = sources.flatMap((source) => Object.entries(source));
  const merged = argumentsOf(Object.fromEntries(given));
  const twice = given.find(([key, value]) => !merged.fault && textOf(value) !== textOf(merged.args[key]));

  const asText = sources.slice(0, encoding === 'form' ? 3 : 2).flatMap(Object.keys);
  const schema = tool && operationOf(tool, operation)?.schema;
  return {
    kind: 'tool',
    uses: callName({ tool: name, operation }),
    args: snapshot && schema !== undefined ? await typed(snapshot, schema, merged.args, asText) : merged.args,
    headers: pick(raw.headers, encoding === 'opaque' ? [...PASSED_HEADERS, 'content-type'] : PASSED_HEADERS),
    wire: { query: Object.keys(query), encoding, trailingSlash: !match && raw.path.endsWith('/') },
    fault: fault ?? merged.fault ?? (twice && `arguments.${twice[0]} is given twice, with different values.`),
  };
}

const textOf = (value: Json | undefined): string =>
  typeof value === 'string' ? value : JSON.stringify(value);

function fieldsOf(form: string): JsonObject {
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(form)) {
    if (!fields.get(name)?.push(value)) fields.set(name, [value]);
  }
  return Object.fromEntries(
    [...fields].map(([name, values]) => [name, values.length > 1 ? values : values.join()]),
  );
}

function readBody({ body, headers }: RawRequest): {
  encoding: Wire['encoding'];
  fields: JsonObject;
  fault?: string;
} {
  if (body.length === 0) return { encoding: 'none', fields: {} };
  if (!isUtf8(body)) return { encoding: 'opaque', fields: { bodyBase64: body.toString('base64') } };
  const text = body.toString();
  const type = headers['content-type'] ?? '';
  // Whatever its label: many clients send JSON as text or as a form, and many servers read it all the same.
  const json = parseJson(text);
  if (isRecord(json)) return { encoding: 'json', fields: json as JsonObject, fault: findRoundingFault(text) };
  return json === undefined && type.startsWith('application/x-www-form-urlencoded')
    ? { encoding: 'form', fields: fieldsOf(text) }
    : { encoding: 'opaque', fields: { body: text } };
}

/** A path or a query has only text, and no way to tell one value from a list of one. */
async function typed(
  { validator }: Hydrated,
  schema: SchemaRef,
  args: JsonObject,
  asText: string[],
): Promise<JsonObject> {
  const readingsOf: Readings = (given, name) => {
    if (!asText.includes(name)) return [];
    return Array.isArray(given) ? [given.map(spelt)] : [spelt(given), [given], [spelt(given)]];
  };
  const { values } = await fitText(
    args,
    (each) => validator.check(schema, each, { code: '', name: '' }),
    readingsOf,
  );
  return values;
}

/** Only if it is written back as the same text. */
function spelt(text: Json): Json {
  const value = typeof text === 'string' ? parseJson(text) : undefined;
  return (typeof value === 'number' || typeof value === 'boolean') && `${value}` === text ? value : text;
}
