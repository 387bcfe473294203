import type { HttpHeaders } from '../../platform/http/index.js';
import { kindOfHeader, type Tool } from '../../projects/index.js';
import type { RunError } from '../../runs/index.js';

const namedBy = (tool: Tool | undefined): string[] => (tool?.type === 'http' && tool.http.passHeaders) || [];

/** Those of an agent's headers that say something to the tool. Each of them is either sent, or refuses the call. */
export function meaningfulHeaders(tool: Tool | undefined, headers: HttpHeaders): HttpHeaders {
  const own = tool?.type === 'http' ? Object.keys(tool.http.headers).map((name) => name.toLowerCase()) : [];
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => {
      const kind = kindOfHeader(name);
      if (kind === 'dropped' || own.includes(name)) return false;
      return kind !== 'telemetry' || namedBy(tool).includes(name);
    }),
  );
}

/** Those that pass only by `passHeaders`, if at all. */
export const specialHeaders = (headers: HttpHeaders = {}): string[] =>
  Object.keys(headers).filter((name) => kindOfHeader(name) !== 'passed');

export const refusedHeaders = (tool: Tool | undefined, headers?: HttpHeaders): string[] =>
  specialHeaders(headers).filter((name) => !namedBy(tool).includes(name));

export function findHeaderFault(tool: Tool, headers?: HttpHeaders): RunError | null {
  const refused = refusedHeaders(tool, headers);
  if (refused.length === 0) return null;
  const forbidden = refused.find((name) => kindOfHeader(name) === 'forbidden');
  const message = forbidden
    ? `The header ${forbidden} could make it another request than was checked, so it never passes.`
    : tool.type === 'http'
      ? `http.passHeaders does not name ${refused.join(', ')}.`
      : `A ${tool.type} tool is not sent ${refused.join(', ')}. An http tool can name it in passHeaders.`;
  return { code: 'HEADER_NOT_ALLOWED', message };
}
