import { isUtf8 } from 'node:buffer';
import { DomainError, findLossyJson } from '../../platform/index.js';

const JSON_TYPE = /^[\w.-]+\/([\w.-]+\+)?json\b/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded\b/i;
/** It is what `curl -d` calls any body. */
const LOOKS_LIKE_JSON = /^\s*[{[]/;

/** A callback's body as JSON text: JSON as it was written, a form as an object, and any other text as a string. */
export function payloadJsonOf(body: Buffer, type: string): string {
  if (!isUtf8(body)) throw new DomainError('BAD_ENCODING', 'The body is not UTF-8 text.');
  const text = body.toString().replace(/^\uFEFF/, '');
  if (text === '') return 'null';
  const isForm = FORM_TYPE.test(type);
  if (JSON_TYPE.test(type) || (isForm && LOOKS_LIKE_JSON.test(text))) return checked(text.trim());
  return JSON.stringify(isForm ? fieldsOf(text) : text);
}

function checked(json: string): string {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    throw new DomainError('BAD_BODY', 'The body is not JSON.');
  }
  const loss = findLossyJson(value, 'body', { largeNumbers: true });
  if (loss) throw new DomainError([loss]);
  return json;
}

/** A name that is repeated gives a list. */
function fieldsOf(form: string): object {
  const fields = new Map<string, string[]>();
  for (const [name, value] of new URLSearchParams(form)) {
    if (!fields.has(name)) fields.set(name, []);
    fields.get(name)?.push(value);
  }
  return Object.fromEntries(
    [...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]),
  );
}
