import type { ServerResponse } from 'node:http';
import { CallError, type Answer, type ModelRequest } from '../call.js';
import type { Relay } from '../exchange.js';
import { reply } from '../guest/replies.js';
import type { ModelMessage } from '../requests/message.js';
import { ENDPOINTS } from './endpoints.js';
import { readModelRequest } from './request/model-request.js';

/** Makes a call of a request to a model's API, and streams the answer back. */
export async function serveModel(
  http: ModelMessage,
  make: (request: ModelRequest, relay: Relay) => Promise<Answer>,
  response: ServerResponse,
): Promise<void> {
  let relayed = 0;
  const relay: Relay = (headers, chunk) => {
    if (!response.headersSent) response.writeHead(200, headers).flushHeaders();
    response.write(chunk);
    relayed += chunk.length;
  };
  const request = readModelRequest(http);
  try {
    const answer = await make(request, relay);
    if (response.headersSent) response.end(answer.body.subarray(relayed));
    else reply(response, answer);
  } catch (error) {
    const isGemini = ENDPOINTS.get(request.endpoint)?.api === 'gemini';
    if (!(error instanceof CallError && isGemini && response.headersSent)) throw error;
    // Gemini's clients skip an error event, and would take half an answer for the whole. A cut stream fails them all.
    const failure = { error: { code: 502, status: error.code, message: `${error.code}: ${error.message}` } };
    response.write(JSON.stringify(failure), () => response.socket?.end());
  }
}
