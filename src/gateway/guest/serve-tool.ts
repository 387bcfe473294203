import type { ServerResponse } from 'node:http';
import type { Hydrated } from '../../projects/index.js';
import { CallError, type Answer, type ToolRequest } from '../call.js';
import type { Receiver } from '../exchange.js';
import { withLinksBack } from '../requests/links.js';
import type { Message } from '../requests/message.js';
import { readPageRequest, readToolRequest } from '../requests/read-request.js';
import type { Bodies } from './bodies.js';
import type { ToolDestination } from './destination.js';
import { Outflow } from './outflow.js';

/** Makes a call of an HTTP request to a tool, by `tool_url` or by its own address, and streams the answer back. */
export async function serveTool(
  snapshot: Hydrated | null,
  { name, base, origin }: ToolDestination,
  message: Message,
  make: (request: ToolRequest, receiver: Receiver) => Promise<Answer>,
  { response, bodies }: { response: ServerResponse; bodies: Bodies },
): Promise<void> {
  const tool = snapshot?.graph.tools[name];
  const request =
    tool?.type === 'web' && origin
      ? readPageRequest(name, origin, message)
      : await readToolRequest(snapshot, name, message);
  const outflow = new Outflow(response, (headers) =>
    withLinksBack(headers, tool, { base, path: message.path }),
  );
  const receiver = {
    relay: outflow.relay,
    newSpool: bodies.newSpool,
    maxBytes: bodies.room.maxTransferBytes,
  };
  try {
    const answer = await make(request, receiver);
    if (answer.status >= 400) closeAfter(response);
    await outflow.end(answer);
  } catch (error) {
    closeAfter(response);
    if (!(error instanceof CallError && response.headersSent)) throw error;
    await outflow.breakOff();
  }
}

/** An SDK that tries again may leave the failure unread, as Stripe's does. Its connection would keep the run from ending. */
function closeAfter(response: ServerResponse): void {
  if (!response.headersSent) response.setHeader('connection', 'close');
}
