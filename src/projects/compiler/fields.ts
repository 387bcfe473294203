import { z } from 'zod';
import { closedObject, isRecord, NAME, type Json, type JsonObject } from '../../platform/pure.js';
import { tableOf, type SchemaRef, type Table, type Template } from '../graph/graph.js';
import { kindOfHeader } from '../graph/headers.js';
import { secretNamesIn, textOf } from '../graph/templates.js';
import { projectPath } from './project-files.js';

/** Effects and hosts are matched one by one, at each call and in each plan. */
export const MAX_PATTERNS = 1000;
const MAX_SECONDS = 365 * 24 * 3600;
const MANAGED_HEADERS = /^(host|content-length|transfer-encoding|connection|upgrade|keep-alive|expect)$/i;

/** A mapping that may be left out or left empty. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  return z.preprocess((value) => value ?? {}, closedObject(shape));
}

/** A list that may be left out or left empty. */
export function listOf<T>(item: z.ZodType<T>, max = Infinity): z.ZodType<T[]> {
  return z.preprocess((value) => value ?? [], z.array(item).max(max));
}

export function tableBy<T>(key: z.ZodType<string, string>, value: z.ZodType<T>): z.ZodType<Table<T>> {
  return z
    .preprocess((given) => given ?? {}, z.record(key, value))
    .transform((record) => tableOf(Object.entries(record)));
}

/** A field that the resource knows, but that would do nothing here. */
export const unused = (reason: string): z.ZodOptional<z.ZodNever> =>
  z.never(`This does nothing ${reason}. Remove it.`).optional();

export const name = z
  .string()
  .regex(NAME, 'A name has 1 to 63 letters, digits, ".", "_" or "-", and starts with a letter or digit.');
/** A name that other names are built from, with dots between. */
export const part = z
  .string()
  .regex(/^[A-Za-z0-9][\w-]{0,62}$/, 'This name has 1 to 63 letters, digits, "_" or "-", and no dot.');
export const text = z.string().regex(/\S/, 'This must not be blank.');
export const seconds = z.number().min(0).max(MAX_SECONDS);
export const model = z
  .string()
  .regex(/^[\w-]+\/\S{1,200}$/, 'A model is named <provider>/<id>, such as openai/gpt-4o.');
export const effect = z
  .string()
  .max(200)
  .regex(/^[\w-]+(\.[\w-]+)*$/, 'An effect is words with dots between, such as github.read.');
export const operationName = z
  .string()
  .regex(/^[\w/-][\w./%-]{0,127}$/, 'An operation is named with letters, digits, ".", "_", "-" or "/".');
export const call = z
  .string()
  .regex(/^tool\.[\w-]+\.[^\s*]{1,200}$/, 'A call is named tool.<name>.<operation>.');
export const grant = z
  .string()
  .regex(
    /^([\w-]+|tool\.[\w-]+\.[^\s*]{1,200})$/,
    "Write tool.<name>.<operation>, or a tool's bare name for all of its operations.",
  );

export const json = z.custom<Json>((value) => value !== undefined, 'This is required.');
export const jsonObject = z.custom<JsonObject>(isRecord, 'This must be a mapping.');

export const schemaRef = z.custom<SchemaRef>(
  (ref) =>
    typeof ref === 'string'
      ? ![null, '.'].includes(projectPath(ref))
      : typeof ref === 'boolean' || isRecord(ref),
  'Give the path of a JSON file inside the project, or the schema itself. Nothing is ever fetched.',
);

export const template = z.union(
  [z.string(), z.strictObject({ literal: z.string() })],
  'This must be text, or { literal: text }.',
);

export function withProblem<T>(
  schema: z.ZodType<T>,
  problemOf: (value: T) => string | undefined,
): z.ZodType<T> {
  return schema.superRefine((value, context) => {
    const message = problemOf(value);
    if (message) context.addIssue({ code: 'custom', message });
  });
}

export const url = withProblem<Template>(template, (given) => {
  const address = textOf(given);
  const [, authority] = /^https?:\/\/([^/?#]+)/i.exec(address) ?? [];
  if (typeof given === 'string' && secretNamesIn(authority ?? address).length > 0) {
    return "An env: reference may stand in a URL's path or query, and never in its host.";
  }
  if (!authority || /[\s\\#\p{Cc}]/u.test(address) || !URL.canParse(address)) {
    return 'This must be an http or https URL, with no space and no "#".';
  }
  return undefined;
});

export const alias = withProblem(z.string(), (address) =>
  url.safeParse(address).success && !/[?@]|env:/.test(address)
    ? undefined
    : 'This must be an http or https URL, with no query, no credentials and no env: reference.',
);

const headerValue = template.refine(
  (value) => /^[\t\x20-\x7e\xa0-\xff]*$/.test(textOf(value)),
  'A header holds one line of Latin-1 text.',
);

export const apiKey = headerValue.refine(
  (value) => typeof value !== 'string' || /^env:[A-Za-z_]\w*$/.test(value),
  {
    message:
      'This must be env:NAME. Store the key with `pawl secrets set NAME`. If it is no secret, write it as { literal: ... }.',
    params: { code: 'LITERAL_SECRET' },
  },
);

/** A password or a key. Unlike a header, it may hold any text. */
export const secret = template.refine(
  (value) => typeof value !== 'string' || /^env:[A-Za-z_]\w*$/.test(value),
  {
    message:
      'This must be env:NAME. Store the value with `pawl secrets set NAME`. If it is no secret, write it as { literal: ... }.',
    params: { code: 'LITERAL_SECRET' },
  },
);

export const headers = withProblem(
  tableBy(
    withProblem(z.string(), (header) => {
      if (!/^[\w!#$%&'*+.^`|~-]+$/.test(header)) return 'This is not the name of a header.';
      return MANAGED_HEADERS.test(header) ? 'The gateway sets this header itself.' : undefined;
    }) as z.ZodType<string, string>,
    headerValue,
  ),
  (table) => {
    const names = Object.keys(table).map((header) => header.toLowerCase());
    return new Set(names).size < names.length
      ? 'One header is here twice, in different letter case.'
      : undefined;
  },
);

/** Sorted, and absent when empty, as its digest needs. */
export const passHeaders = listOf(
  withProblem(z.string().toLowerCase(), (header) => {
    if (!/^[\w.-]+$/.test(header)) return 'This is not the name of a header.';
    const kind = kindOfHeader(header);
    if (kind === 'forbidden') return 'This header could make a request another one than was checked.';
    return kind === 'dropped'
      ? "An agent's credentials, and the headers of its connection, never pass. Give the tool its own."
      : undefined;
  }),
  MAX_PATTERNS,
).transform((names) => (names.length > 0 ? [...new Set(names)].sort() : undefined));

export const routePath = withProblem(z.string().max(2000), (path) => {
  if (!path.startsWith('/')) return 'A path starts with "/".';
  if (/[?#]|env:/.test(path)) return 'A fixed query or an env: reference belongs in baseUrl.';
  if (/[\s\\\p{Cc}]|\/\/|%2f|%5c|\/(\.|%2e){1,2}(\/|$)/iu.test(path))
    return 'A path has no space, "\\", "//", "." or ".." part.';
  const fixed = path.replace(/\/\{[\w-]+\.\.\.\}(?=\/|$)/, '').replace(/\{[\w-]+\}/g, '');
  return /[{}]/.test(fixed)
    ? 'A part to fill in is written {name}. One {name...}, between slashes, may stand for several.'
    : undefined;
});

export const hostPattern = z
  .string()
  .toLowerCase()
  .regex(
    /^[a-z\d*_.-]{1,253}$/,
    'Give a host alone, such as docs.example.com or "*.example.com", with no scheme, port or path.',
  );
