import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { sendJson } from '../support/gateway.js';
import { until } from '../support/until.js';

// A snapshot names its tools' addresses, and no secret may stand in a host, so this one can never change.
const HOST = '127.47.47.1';
const PORT = 24747;
export const WORLD_URL = `http://${HOST}:${PORT}`;

/** What a server needs to open a fixture, besides its database and its blobs. */
export const FIXTURE_VARIABLES = {
  PAWL_EGRESS_ALLOW: `${HOST}:${PORT}`,
  PAWL_ENCRYPTION_KEYS: 'the-encryption-key-of-the-released-fixtures',
  PAWL_TRIGGER_HISTORY_DAYS: '36500',
};

/** A model with tools takes a note, refunds, and reports. One without repeats the prompt's first word. */
function modelsTurn({ messages, tools }: any) {
  if (!tools) return { content: `About ${messages.at(-1).content.split(' ')[0]}` };
  const answers = messages.filter(({ role }: any) => role === 'tool').length;
  const name = ['shop_note', 'shop_refund'][answers];
  if (!name) return { content: `Done after ${answers} calls` };
  const call = { name, arguments: '{"who":"loop","amount":5}' };
  return { content: null, tool_calls: [{ id: `call_${answers}`, type: 'function', function: call }] };
}

function completionOf(request: any) {
  const message = { role: 'assistant', ...modelsTurn(request) };
  return {
    object: 'chat.completion',
    model: 'small',
    choices: [{ index: 0, message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' }],
    usage: { prompt_tokens: 1000, completion_tokens: 0, total_tokens: 1000 },
  };
}

/** The shop, the model and the receiver of notifications that the fixtures know. It keeps what it is sent. */
export class World {
  readonly seen: { line: string; headers: any; body: string }[] = [];
  takesNotifications = true;

  private readonly server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = (await buffer(request)).toString('latin1');
    this.seen.push({ line: `${method} ${url}`, headers, body });
    if (url === '/news') response.writeHead(this.takesNotifications ? 204 : 503).end();
    else if (url === '/v1/chat/completions') sendJson(response, completionOf(JSON.parse(body)));
    else sendJson(response, { did: `${method} ${url}`, bytes: body.length });
  });

  /** Waits for its turn if another test run on this machine has the address. */
  async open() {
    await until(
      () =>
        once(this.server.listen(PORT, HOST), 'listening').catch((error) => {
          if (error.code !== 'EADDRINUSE') throw error;
        }),
      110_000,
    );
  }

  close() {
    this.server.close().closeAllConnections();
  }
}
