import type { Json, JsonObject } from '../../platform/index.js';
import { isRest, routeOf, type Tool } from '../../projects/index.js';
import type { RunError } from '../../runs/index.js';
import type { ToolRequest } from '../call.js';
import type { ToolPermit } from '../policy/permit.js';

const PART = /\{([^{}.]+)(?:\.\.\.)?\}/g;
/** A dot segment, a slash or a control character, also where a server would see it only after decoding again. */
const LEAVES_ITS_SEGMENT = /^(\.|%(25)*2e){0,2}(;|$)|[/\\\p{Cc}\p{Surrogate}]|%(25)*(2f|5c)/iu;

export const partsOf = (path: string): string[] => [...path.matchAll(PART)].map(([, name = '']) => name);

const textOf = (value: Json | undefined): string =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? `${value}` : '';

export function fillPath(path: string, args: JsonObject): string {
  return path.replace(PART, (part, name: string) => {
    const encoded = encodeURIComponent(textOf(args[name]));
    return isRest(part) ? encoded.replaceAll('%2F', '/') : encoded;
  });
}

/** Null for a path that is not percent-encoded properly. A slash at the end makes no difference. */
function segmentsOf(path: string, decode = decodeURIComponent): string[] | null {
  try {
    return path.replace(/\/$/, '').split('/').slice(1).map(decode);
  } catch {
    return null;
  }
}

/** The values of a template's parts, if the segment fits it. Each part ends where the next text first shows. */
function matchSegment(template: string, segment: string): [string, string][] | null {
  const [head = '', ...rest] = template.split(PART);
  if (!segment.startsWith(head)) return null;
  const values: [string, string][] = [];
  let at = head.length;
  for (let index = 0; index < rest.length; index += 2) {
    const [name = '', text = ''] = rest.slice(index);
    const end = index + 2 === rest.length ? segment.length - text.length : segment.indexOf(text, at + 1);
    if (end <= at || !segment.startsWith(text, end)) return null;
    values.push([name, segment.slice(at, end)]);
    at = end + text.length;
  }
  return at === segment.length ? values : null;
}

export interface RouteMatch {
  operation: string;
  parts: Record<string, string>;
}

/** The values of a path's parts, with how much of each segment was left to them. */
function matchPath(template: string, path: string, segments: string[]): Omit<Match, 'operation'> | null {
  const templates = segmentsOf(template) ?? [];
  const rest = templates.findIndex(isRest);
  const more = segments.length - templates.length;
  if (rest === -1 ? more !== 0 : more < 0) return null;
  const given =
    rest === -1
      ? segments
      : segments.toSpliced(rest, more + 1, segments.slice(rest, rest + more + 1).join('/'));
  // The slash at the end of a folder's name is part of it.
  if (isRest(template) && path.endsWith('/')) given[rest] += '/';
  const parts = templates.map((each, index) => matchSegment(each, given[index] ?? ''));
  if (!parts.every((each) => each !== null)) return null;
  const looseness = parts.flatMap((each, index) =>
    index === rest
      ? Array<number>(more + 1).fill(Number.MAX_SAFE_INTEGER)
      : each.reduce((sum, [, value]) => sum + value.length, 0),
  );
  return { parts: Object.fromEntries(parts.flat()), looseness };
}

type Match = RouteMatch & { looseness: number[] };

/** The declared operation that a request is. Of several, the one with fixed text furthest to the left. */
export function matchRoute(
  tool: Tool,
  method: string,
  path: string,
  decode?: (segment: string) => string,
): RouteMatch | null {
  const segments = segmentsOf(path, decode);
  const matches = Object.entries(tool.operations ?? {}).flatMap(([operation, declared]): Match[] => {
    const route = routeOf(operation, declared);
    const match = segments && route.method === method && matchPath(route.path, path, segments);
    return match ? [{ operation, ...match }] : [];
  });
  const [best] = matches.sort(
    (a, b) => a.looseness.map((n, i) => n - (b.looseness[i] ?? 0)).find(Boolean) ?? 0,
  );
  return best ?? null;
}

const invalid = (message: string): RunError => ({ code: 'ARGUMENTS_INVALID', message });

/** Why this request would leave its base URL, or could be taken for another operation. */
export function findPathFault(
  { tool, name, operation: { route } }: ToolPermit,
  { args, written }: Pick<ToolRequest, 'args' | 'written'>,
): RunError | null {
  if (!route) return null;
  if (written && /[;#]|[^!-~]/.test(written.path))
    return invalid('In its path, ";", "#" and all that is not ASCII must be percent-encoded.');
  if (written && /#|[^!-~]/.test(written.query))
    return invalid('In its query, "#" and all that is not ASCII must be percent-encoded.');
  const values = written?.parts ?? args;
  const fault = findPartFault(route.path, values);
  if (fault) return fault;
  const path = fillPath(route.path, values);
  if (!tool.operations) {
    const plain = segmentsOf(path)?.every(
      (segment) => !LEAVES_ITS_SEGMENT.test(segment) && !segment.includes(';'),
    );
    return plain ? null : invalid('Its path may hold no dot segment, semicolon or twice encoded slash.');
  }
  // Servers differ in whether they decode a path before they route it.
  const reached = [
    partsOf(route.path).length > 0 && matchRoute(tool, route.method, path),
    written?.path.includes('%') && matchRoute(tool, route.method, written.path, String),
  ].find((match) => match && match.operation !== name.operation);
  return reached ? invalid(`With these arguments it is the operation "${reached.operation}".`) : null;
}

function findPartFault(template: string, values: JsonObject): RunError | null {
  for (const [part, name = ''] of template.matchAll(PART)) {
    const text = textOf(values[name]);
    const segments = isRest(part)
      ? (template.endsWith(part) ? text.replace(/\/$/, '') : text).split('/')
      : [text];
    if (!segments.some((segment) => LEAVES_ITS_SEGMENT.test(segment))) continue;
    return invalid(
      isRest(part)
        ? `arguments.${name} must be parts of a path, none of which is empty, "." or "..".`
        : `arguments.${name} must be one part of a path: text or a number, with no slash, and not "." or "..".`,
    );
  }
  return null;
}
