import { isUtf8 } from 'node:buffer';
import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import type { Hydrated, SchemaRef } from '../../projects/index.js';
import { fitText, type Readings } from '../../runs/index.js';
import { argumentsOf, parseJson } from '../call.js';
import { findRepeatedKey, findRoundingFault } from '../json-text.js';
import type { Content, Encoding, Message } from './message.js';

export const FORM = 'application/x-www-form-urlencoded';

export interface Reading {
  args: JsonObject;
  encoding: Encoding;
  /** The arguments that came as text, which has no types. */
  asText: string[];
  doubt?: string;
}

interface BodyReading {
  encoding: Encoding;
  fields: JsonObject;
}

/** The arguments of a request: the parts of its path, its query, and the fields of its body, unless that is only content. */
export function readArguments(message: Message, parts: JsonObject, isContent = false): Reading {
  const query = fieldsOf(message.query);
  const { encoding, fields } = readBody(message.body, isContent, message.headers['content-type']);
  const sources = [parts, query, fields];
  const given = sources.flatMap((source) => Object.entries(source));
  const { args, fault } = argumentsOf(Object.fromEntries(given));
  const twice = given.find(([key, value]) => !fault && textOf(value) !== textOf(args[key]));
  const text = Buffer.isBuffer(message.body) && encoding !== 'opaque' ? message.body.toString() : '';
  // The first three are in the keys of the first release's journals, with these words and in this order.
  const doubt =
    (encoding === 'json' ? findRoundingFault(text) : undefined) ??
    fault ??
    (twice && `arguments.${twice[0]} is given twice, with different values.`) ??
    doubtOfFields(message.query, 'query') ??
    (text ? doubtOfBody(text, encoding, message.headers) : undefined);
  return {
    args,
    encoding,
    doubt,
    asText: sources.slice(0, encoding === 'form' ? 3 : 2).flatMap(Object.keys),
  };
}

const textOf = (value: Json | undefined): string =>
  typeof value === 'string' ? value : JSON.stringify(value);

export function fieldsOf(form: string): JsonObject {
  const fields = new Map<string, string[]>();
  // A `?` at the start would be taken for the one before a query.
  for (const [name, value] of new URLSearchParams(`&${form}`)) {
    if (!fields.get(name)?.push(value)) fields.set(name, [value]);
  }
  return Object.fromEntries(
    [...fields].map(([name, values]) => [name, values.length > 1 ? values : values.join()]),
  );
}

function readBody(body: Content, isContent: boolean, type = ''): BodyReading {
  if (!Buffer.isBuffer(body))
    return { encoding: 'opaque', fields: { bodySha256: body.digest, bodyBytes: body.length } };
  if (body.length === 0) return { encoding: 'none', fields: {} };
  if (!isUtf8(body)) return { encoding: 'opaque', fields: { bodyBase64: body.toString('base64') } };
  const text = body.toString();
  if (isContent) return { encoding: 'opaque', fields: { body: text } };
  // Whatever its label: many clients send JSON as text or as a form, and many servers read it all the same.
  const json = parseJson(text);
  if (isRecord(json)) return { encoding: 'json', fields: json as JsonObject };
  return json === undefined && type.startsWith(FORM)
    ? { encoding: 'form', fields: fieldsOf(text) }
    : { encoding: 'opaque', fields: { body: text } };
}

function doubtOfFields(form: string, place: string): string | undefined {
  if (form.split('&').some((field) => field.includes(';') && field.indexOf(';') < field.lastIndexOf('=')))
    return `The ${place} has a ";" that some servers take for "&". Write it as %3B.`;
  const isText = (escaped: string): boolean => isUtf8(Buffer.from(escaped.replaceAll('%', ''), 'hex'));
  if (/%u[\da-f]{4}/i.test(form) || !(form.match(/(%[\da-f]{2})+/gi) ?? []).every(isText))
    return `The ${place} is not percent-encoded UTF-8.`;
  return undefined;
}

function doubtOfBody(text: string, encoding: Encoding, headers: Message['headers']): string | undefined {
  const { 'content-type': label = '', 'content-encoding': coding = 'identity' } = headers;
  const [type = '', ...parameters] = label.toLowerCase().split(/\s*;\s*/);
  const charset = parameters.find((each) => each.startsWith('charset'));
  if (coding !== 'identity') return `The body is labelled as ${coding}, and is not.`;
  if (charset && !/^charset="?utf-?8"?$/.test(charset) && /utf|[^ -~\s]/.test(charset + text))
    return `The body is labelled with ${charset}. Send it as UTF-8.`;
  if (encoding === 'form') {
    const isMixed = /^\s*[[{]/.test(text) || label.includes(',');
    return isMixed ? 'The body is labelled as a form, and may be read as JSON.' : doubtOfFields(text, 'body');
  }
  const isJson =
    type === FORM ? !/[&=]/.test(text) : /^(|text\/plain|[\w.-]+\/[\w.+-]*json[\w.-]*)$/.test(type);
  if (!isJson || label.includes(','))
    return `The body is JSON, and is labelled ${label}. Label it application/json.`;
  const repeated = findRepeatedKey(text);
  return repeated === undefined ? undefined : `The body has the key ${repeated.slice(0, 100)} twice.`;
}

/** A path, a query or a form has only text, and no way to tell one value from a list of one. */
export async function typed(
  { validator }: Hydrated,
  schema: SchemaRef,
  { args, asText }: Reading,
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
