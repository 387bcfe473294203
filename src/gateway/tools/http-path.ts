import type { Json, JsonObject } from '../../platform/index.js';
import { routeOf, type Tool } from '../../projects/index.js';
import type { RunError } from '../../runs/index.js';
import type { ToolPermit } from '../policy/permit.js';

const PART = /\{([^{}]+)\}/g;
/** A dot segment, a slash or a control character, also where a server would see it only after decoding again. */
const LEAVES_ITS_SEGMENT = /^(\.|%2e){0,2}(;|$)|[/\\\p{Cc}\p{Surrogate}]|%(25)*(2f|5c)/iu;

export const partsOf = (path: string): string[] => [...path.matchAll(PART)].map(([, name = '']) => name);

const textOf = (value: Json | undefined): string =>
  typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean' ? `${value}` : '';

export function fillPath(path: string, args: JsonObject): string {
  return path.replace(PART, (_, name: string) => encodeURIComponent(textOf(args[name])));
}

/** Null for a path that is not percent-encoded properly. A slash at the end makes no difference. */
function segmentsOf(path: string): string[] | null {
  try {
    return path.replace(/\/$/, '').split('/').slice(1).map(decodeURIComponent);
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

/** The declared operation that a request is. Of several, the one with fixed text furthest to the left. */
export function matchRoute(tool: Tool, method: string, path: string): RouteMatch | null {
  const segments = segmentsOf(path);
  const matches = Object.entries(tool.operations ?? {}).flatMap(([operation, declared]) => {
    const route = routeOf(operation, declared);
    const templates = segmentsOf(route.path) ?? [];
    if (route.method !== method || templates.length !== segments?.length) return [];
    const parts = templates.map((template, index) => matchSegment(template, segments[index] ?? ''));
    if (!parts.every((each) => each !== null)) return [];
    const looseness = parts.map((each) => each.reduce((sum, [, value]) => sum + value.length, 0));
    return [{ operation, parts: Object.fromEntries(parts.flat()), looseness }];
  });
  const [best] = matches.sort(
    (a, b) => a.looseness.map((n, i) => n - (b.looseness[i] ?? 0)).find(Boolean) ?? 0,
  );
  return best ?? null;
}

/** Why these arguments would take the request out of its base URL, or make it another operation. */
export function findPathFault(
  { tool, name, operation: { route } }: ToolPermit,
  args: JsonObject,
): RunError | null {
  if (!route) return null;
  const invalid = (message: string): RunError => ({ code: 'ARGUMENTS_INVALID', message });
  const parts = partsOf(route.path);
  const bad = parts.find((part) => LEAVES_ITS_SEGMENT.test(textOf(args[part])));
  if (bad !== undefined) {
    return invalid(
      `arguments.${bad} must be one part of a path: text or a number, with no slash, and not "." or "..".`,
    );
  }
  const path = fillPath(route.path, args);
  if (!tool.operations) {
    const plain = segmentsOf(path)?.every(
      (segment) => !LEAVES_ITS_SEGMENT.test(segment) && !segment.includes(';'),
    );
    return plain ? null : invalid('Its path may hold no dot segment, semicolon or encoded slash.');
  }
  const reached = parts.length > 0 && matchRoute(tool, route.method, path)?.operation;
  return reached && reached !== name.operation
    ? invalid(`With these arguments it is the operation "${reached}".`)
    : null;
}
