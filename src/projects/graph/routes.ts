import { HTTP_METHODS, type BodyFormat, type HttpMethod, type OperationSpec } from './graph.js';

/** The one operation that a model loop sees of an open tool. Over HTTP it is `POST /`. */
export const DEFAULT_OPERATION = 'default';

export interface Route {
  method: HttpMethod;
  /** Below the base URL. It starts with `/`, and may hold `{name}` parts and one `{name...}`. */
  path: string;
  /** Absent when the operation does not say. */
  body?: BodyFormat;
}

/** The method that an operation's name starts with. */
export function methodInName(name: string): HttpMethod | undefined {
  const [verb] = name.split('.', 1);
  return HTTP_METHODS.find((method) => method.toLowerCase() === verb);
}

/**
 * `post.issues` is `POST /issues`, unless the operation says otherwise. With no method anywhere it is a
 * POST.
 */
export function routeOf(name: string, declared: Pick<OperationSpec, 'method' | 'path' | 'body'> = {}): Route {
  const method = methodInName(name);
  const parts = name === DEFAULT_OPERATION ? [] : name.split('.').slice(method ? 1 : 0);
  return {
    method: declared.method ?? method ?? 'POST',
    path: declared.path ?? `/${parts.join('/').replaceAll('%2E', '.')}`,
    ...(declared.body && { body: declared.body }),
  };
}

/**
 * The one name that a request has on an open tool. Null for a path that no name may stand for. An encoded slash counts
 * as a slash, so that it is no way around a rule.
 */
export function nameOfRoute(method: string, path: string): string | null {
  if (!HTTP_METHODS.some((known) => known === method) || !path.startsWith('/')) return null;
  if (path === '/') return method === 'POST' ? DEFAULT_OPERATION : method.toLowerCase();
  try {
    const parts = path
      .replace(/^\/|\/$/g, '')
      .split(/\/|%2f/i)
      .map(decodeURIComponent);
    if (parts.some((part) => /^\.{0,2}$|[/\\]/.test(part))) return null;
    const encoded = parts.map((part) => encodeURIComponent(part).replaceAll('.', '%2E'));
    return [method.toLowerCase(), ...encoded].join('.');
  } catch (error) {
    if (error instanceof URIError) return null;
    throw error;
  }
}

/** Whether a part of a route's path is `{name...}`, which stands for several. */
export const isRest = (part: string): boolean => part.endsWith('...}');

/** Whether one request might fit both routes. */
export function mayOverlap(a: Route, b: Route): boolean {
  if (a.method !== b.method) return false;
  const [ours, theirs] = [a.path.replace(/\/$/, '').split('/'), b.path.replace(/\/$/, '').split('/')];
  const fits = (part: string, other = ''): boolean => part === other || `${part}${other}`.includes('{');
  const rest = Math.min(...[ours, theirs].map((parts) => parts.findIndex(isRest)).filter((at) => at !== -1));
  if (rest === Infinity && ours.length !== theirs.length) return false;
  return ours.slice(0, rest).every((part, index) => fits(part, theirs[index]));
}

/** The same for two routes that no request could tell apart. */
export const shapeOf = (method: string, path: string): string =>
  `${method} ${path.replace(/\{[\w-]*/g, '{').replace(/\/$/, '')}`;
