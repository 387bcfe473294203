import type { IncomingHttpHeaders, ServerResponse } from 'node:http';

/** A request, as the stand-in recorded it. */
export interface Received {
  /** The port that it came from. */
  port?: number;
  method: string;
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  /** Without any compression. */
  body: Buffer;
}

export function reply(response: ServerResponse, status: number, body?: unknown, headers = {}) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export const refuse = (response: ServerResponse, code: number, message: string, headers = {}) =>
  reply(response, code, { code, message }, headers);
