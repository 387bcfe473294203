import type { ServerResponse } from 'node:http';
import type { HttpHeaders } from '../../platform/http/index.js';
import { argumentsOf, parseJson, pick, type Answer, type ModelRequest } from '../call.js';
import type { Relay } from '../exchange.js';
import { reply } from '../guest/replies.js';
import { findRoundingFault } from '../json-text.js';

/** A request to a model's API, as the guest wrote it. */
export interface ModelHttp {
  /** Set when it came by a provider's own address. `path` is then below its base URL, and otherwise below `/v1`. */
  provider?: string;
  method: string;
  path: string;
  /** Without the `?`. */
  query: string;
  headers: HttpHeaders;
  body: Buffer;
}

/** Makes a call of it, and streams the answer back. */
export async function serveModel(
  { method, path, headers, body }: ModelHttp,
  make: (request: ModelRequest, relay: Relay) => Promise<Answer>,
  response: ServerResponse,
): Promise<void> {
  let relayed = 0;
  const relay: Relay = (answerHeaders, chunk) => {
    if (!response.headersSent) response.writeHead(200, answerHeaders).flushHeaders();
    response.write(chunk);
    relayed += chunk.length;
  };
  const json = body.toString();
  const request = {
    endpoint: method === 'POST' ? path.slice(1) : `${path.slice(1)} by ${method}`,
    headers: pick(headers, ['anthropic-version', 'anthropic-beta']),
    ...argumentsOf(parseJson(json)),
    ...(findRoundingFault(json) && { exactJson: json }),
  };
  const answer = await make({ kind: 'model', ...request }, relay);
  if (response.headersSent) response.end(answer.body.subarray(relayed));
  else reply(response, answer);
}
