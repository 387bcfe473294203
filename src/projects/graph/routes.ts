import { HTTP_METHODS, type HttpMethod, type OperationSpec } from './graph.js';

/** The one operation that a model loop sees of an open tool. Over HTTP it is `POST /`. */
export const DEFAULT_OPERATION = 'default';

export interface Route {
  method: HttpMethod;
  /** Below the base URL. It starts with `/`, and may hold `{name}` parts. */
  path: string;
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
export function routeOf(name: string, declared: Pick<OperationSpec, 'method' | 'path'> = {}): Route {
  const method = methodInName(name);
  const parts = name === DEFAULT_OPERATION ? [] : name.split('.').slice(method ? 1 : 0);
  return {
    method: declared.method ?? method ?? 'POST',
    path: declared.path ?? `/${parts.join('/').replaceAll('%2E', '.')}`,
  };
}

/** The one name that a request has on an open tool. Null for a path that no name may stand for. */
export function nameOfRoute(method: string, path: string): string | null {
  if (!HTTP_METHODS.some((known) => known === method) || !path.startsWith('/')) return null;
  if (path === '/') return method === 'POST' ? DEFAULT_OPERATION : method.toLowerCase();
  try {
    const parts = path
      .replace(/^\/|\/$/g, '')
      .split('/')
      .map(decodeURIComponent);
    if (parts.some((part) => /^\.{0,2}$|[/\\]/.test(part))) return null;
    const encoded = parts.map((part) => encodeURIComponent(part).replaceAll('.', '%2E'));
    return [method.toLowerCase(), ...encoded].join('.');
  } catch (error) {
    if (error instanceof URIError) return null;
    throw error;
  }
}

/** Whether one request might fit both routes. */
export function mayOverlap(a: Route, b: Route): boolean {
  if (a.method !== b.method) return false;
  const [ours, theirs] = [a.path.replace(/\/$/, '').split('/'), b.path.replace(/\/$/, '').split('/')];
  const fits = (part: string, other = ''): boolean => part === other || `${part}${other}`.includes('{');
  return ours.length === theirs.length && ours.every((part, index) => fits(part, theirs[index]));
}
