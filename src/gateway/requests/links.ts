import type { HttpHeaders } from '../../platform/http/index.js';
import { addressOf, pathBelow, type Tool } from '../../projects/index.js';

/** How an agent reached a tool. */
export interface Approach {
  /** The address that it used in place of the tool's base URL, with no slash at the end. */
  base: string;
  /** The request's path below that. */
  path: string;
}

/**
 * Makes `Link` and `Location` lead back by the address that the agent used. The journal keeps them as the tool wrote
 * them. A link that leaves the base URL is left alone: following it is another request, and is routed as any other.
 */
export function withLinksBack(headers: HttpHeaders, tool: Tool | undefined, approach: Approach): HttpHeaders {
  const { link, location } = headers;
  if (tool?.type !== 'http' || (link === undefined && location === undefined)) return headers;
  const real = addressOf(tool.http.baseUrl);
  const asked = real.origin + real.pathname.replace(/\/$/, '') + approach.path;
  const leadBack = (given: string): string => {
    const url = URL.parse(given, asked);
    const below = url && pathBelow(real, url, url.pathname);
    if (!url || below === null || real.origin + real.pathname.replace(/\/$/, '') === approach.base)
      return given;
    return approach.base + below + url.search + url.hash;
  };
  return {
    ...headers,
    ...(location !== undefined && { location: leadBack(location) }),
    ...(link !== undefined && { link: link.replace(/(?<=(?:^|,) *<)[^<>]*(?=>)/g, leadBack) }),
  };
}
