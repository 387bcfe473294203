import { isUtf8 } from 'node:buffer';
import { MIMEType } from 'node:util';
import { sha256, type Json, type JsonObject } from '../../../platform/index.js';

const MAX_PARTS = 1000;
const MAX_HEAD_BYTES = 8192;
/** All that the SDKs write. Parsers disagree about the rest: escapes, `name*`, folded lines and transfer encodings. */
const HEAD =
  /^content-disposition: form-data; name="(?<name>[\w.[\]-]+)"(; filename="(?<filename>([^"\\\r\n]|\\\\)*)")?(\r\ncontent-type: (?<type>[^\r\n]*))?(\r\ncontent-length: \d+)?$/i;
const UNREADABLE =
  'The body must be a plain multipart form, whose parts have only a name, a filename and a type.';

interface Part {
  name: string;
  filename?: string;
  type?: string;
  start: number;
  end: number;
}

export const isForm = (contentType = ''): boolean => /^multipart\/form-data *;/i.test(contentType);

/** A form's fields as arguments. A file stands there by its size and digest, and the boundary does not at all. */
export function readFormBody(body: Buffer, contentType: string): { args: JsonObject; fault?: string } {
  const parts = partsOf(body, contentType);
  if (!parts) return { args: {}, fault: UNREADABLE };
  const fields = new Map<string, Json[]>();
  for (const part of parts) fields.set(part.name, [...(fields.get(part.name) ?? []), valueOf(body, part)]);
  return {
    args: Object.fromEntries(
      [...fields].map(([name, all]) => [name, all[1] === undefined ? (all[0] ?? null) : all]),
    ),
  };
}

/** The form with another text in a field that it has, and every other byte as it was. */
export function withFormField(body: Buffer, contentType: string, name: string, text: string): Buffer {
  const part = partsOf(body, contentType)?.find((each) => each.name === name);
  return part
    ? Buffer.concat([body.subarray(0, part.start), Buffer.from(text), body.subarray(part.end)])
    : body;
}

/** The bytes of each file in the form. */
export function filesIn(body: Buffer, contentType: string): Buffer[] {
  return (partsOf(body, contentType) ?? [])
    .filter(({ filename }) => filename !== undefined)
    .map(({ start, end }) => body.subarray(start, end));
}

function valueOf(body: Buffer, { filename, type, start, end }: Part): Json {
  const bytes = body.subarray(start, end);
  if (filename === undefined && isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  return { filename: filename ?? null, type: type ?? null, bytes: bytes.length, sha256: sha256(bytes) };
}

/** Null unless the boundary stands only where every parser takes it for one. */
function partsOf(body: Buffer, contentType: string): Part[] | null {
  const boundary = new MIMEType(contentType).params.get('boundary');
  if (!boundary || contentType.match(/; *boundary/gi)?.length !== 1) return null;
  const mark = `--${boundary}`;
  const textAt = (start: number, end: number): string => body.toString('utf8', start, end);
  const parts: Part[] = [];
  if (textAt(0, mark.length) !== mark) return null;
  for (let at = mark.length; parts.length <= MAX_PARTS;) {
    if (/^--(\r\n)?$/.test(textAt(at, at + 5))) return parts;
    const next = body.indexOf(mark, at);
    const headEnd = body.indexOf('\r\n\r\n', at);
    const [start, end] = [headEnd + 4, next - 2];
    if (headEnd < 0 || headEnd - at > MAX_HEAD_BYTES || end < start) return null;
    const { name, filename, type } = HEAD.exec(textAt(at + 2, headEnd))?.groups ?? {};
    if (!name || textAt(at, at + 2) !== '\r\n' || textAt(end, next) !== '\r\n') return null;
    parts.push({ name, filename, type, start, end });
    at = next + mark.length;
  }
  return null;
}
