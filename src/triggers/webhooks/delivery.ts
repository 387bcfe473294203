import type { HttpHeaders } from '../../platform/http/index.js';
import { decodeText, DomainError, messageOf, type Json, type JsonObject } from '../../platform/index.js';
import { SignatureScheme } from '../trigger.entity.js';

/** One request to a webhook, with its body byte for byte. */
export interface Delivery {
  headers: HttpHeaders;
  body: Buffer;
}

const FORM = /^(application\/x-www-form-urlencoded|multipart\/form-data)\b/i;

const refusal = (message: string): DomainError => new DomainError('BAD_BODY', message);

/** Reads JSON or a form. An empty body is an empty object. */
export async function readBody({ headers, body }: Delivery, scheme: SignatureScheme | null): Promise<Json> {
  const type = headers['content-type'] ?? '';
  if (/gzip|deflate|br|zstd/i.test(headers['content-encoding'] ?? ''))
    throw new DomainError('BAD_ENCODING', 'The body is compressed. Send it with no Content-Encoding.');
  const text = decodeText(body, 'The body');
  if (text.trim() === '') return {};
  // `curl -d` calls everything a form.
  if (!FORM.test(type) || /^\s*[{[]/.test(text)) return readJson(text);
  const form = await readForm(text, type);
  // When GitHub is set to send a form, this field holds the event. So it does for Slack's buttons and dialogs.
  const wrapsJson = 'x-github-event' in headers || scheme === SignatureScheme.SLACK;
  return wrapsJson && typeof form.payload === 'string' ? readJson(form.payload) : form;
}

function readJson(text: string): Json {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    throw refusal(`The body is neither JSON nor marked as a form by its Content-Type: ${messageOf(error)}`);
  }
}

/** A field that is sent more than once becomes a list. */
async function readForm(text: string, type: string): Promise<JsonObject> {
  const form = await new Response(text, { headers: { 'content-type': type } }).formData().catch(() => {
    throw refusal('The body is not the form that its Content-Type says.');
  });
  const sendsReplacement = /\uFFFD|%EF%BF%BD/i.test(text);
  const fields = new Map<string, string[]>();
  for (const [name, value] of form) {
    if (typeof value !== 'string') throw refusal(`The form's "${name}" is a file. Send text only.`);
    // The parser puts U+FFFD in place of bytes that are not UTF-8.
    if ((name + value).includes('\uFFFD') && !sendsReplacement)
      throw new DomainError('BAD_ENCODING', `The form's "${name}" is not UTF-8. Send the form as UTF-8.`);
    if (!fields.get(name)?.push(value)) fields.set(name, [value]);
  }
  return Object.fromEntries([...fields].map(([name, all]) => [name, all.length > 1 ? all : (all[0] ?? '')]));
}
