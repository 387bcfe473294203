import { ProtocolError, SdkHttpError, type Client, type RequestOptions } from '@modelcontextprotocol/client';
import { HttpError } from '../../platform/http/index.js';
import { DomainError, messageOf, unlessAborted, type JsonObject } from '../../platform/index.js';
import { jsonAnswer, type Answer } from '../call.js';
import type { Exchange } from '../exchange.js';
import { MCP_RESULT } from './answer-value.js';
import { asking, McpSession, type McpSettings } from './mcp-session.js';
import { unsealed } from './mcp-verbatim.js';

type Work = (client: Client, options: RequestOptions) => Promise<Answer>;

/** The gateway keeps the time, so the SDK's own limit is put out of the way. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;
/** Since 2026-07-28 a tool may want some arguments in headers too. The server refuses a call that lacks them. */
const HEADER_MISMATCH = -32020;

/** One attempt's calls to an MCP server, in as many sessions as it takes. */
export class McpConnection {
  private readonly opened: McpSession[] = [];
  private session?: McpSession;

  constructor(private readonly settings: McpSettings) {}

  call(name: string, args: JsonObject, exchange: Exchange): Promise<Answer> {
    const params = { name, arguments: args, _meta: { 'pawl/idempotencyKey': exchange.idempotencyKey } };
    return this.ask(exchange, async (client, options) => {
      // With no output schema, which the sealed content would not fit.
      const callAs = (inputSchema: { type: 'object' }): ReturnType<Client['callTool']> =>
        client.callTool(params, { ...options, toolDefinition: { name, inputSchema } });
      const result = await callAs({ type: 'object' }).catch(async (error: unknown) => {
        const isMismatch = error instanceof ProtocolError && error.code === HEADER_MISMATCH;
        if (!isMismatch || client.getProtocolEra() !== 'modern') throw error;
        const listed = (await client.listTools(undefined, options)).tools.find((tool) => tool.name === name);
        if (!listed) throw error;
        return callAs(listed.inputSchema);
      });
      return unsealed(jsonAnswer(result, result.isError ? 422 : 200, MCP_RESULT));
    });
  }

  list(exchange: Exchange): Promise<Answer> {
    return this.ask(exchange, async (client, options) => {
      const { tools } = await client.listTools(undefined, { ...options, cacheMode: 'refresh' });
      return unsealed(jsonAnswer(tools));
    });
  }

  async close(): Promise<void> {
    await Promise.all(this.opened.map((session) => session.close()));
  }

  private async ask(exchange: Exchange, work: Work, mayRenew = true): Promise<Answer> {
    const { signal } = exchange;
    const session = this.sessionFor(exchange);
    let sent = false;
    try {
      const client = await unlessAborted(signal, session.connect(exchange));
      sent = true;
      return await asking.run(exchange, work, client, { signal, timeout: NO_TIMEOUT_MS });
    } catch (thrown) {
      const error: unknown = signal.aborted ? signal.reason : thrown;
      if (sent && error instanceof ProtocolError)
        return jsonAnswer({ code: error.code, message: error.message }, 422);
      if (this.session === session) this.session = undefined;
      const isExpired = sent && mayRenew && (await session.isForgotten(error, signal));
      if (!isExpired) return answerFor(error, sent);
      // The server refused the request unread, so a side effect can go again too.
      await exchange.confirm();
      return this.ask(exchange, work, false);
    }
  }

  private sessionFor(exchange: Exchange): McpSession {
    if (this.session && !this.session.broken) return this.session;
    this.session = new McpSession(this.settings, exchange);
    this.opened.push(this.session);
    return this.session;
  }
}

function answerFor(error: unknown, sent: boolean): Answer {
  if (error instanceof SdkHttpError && error.status >= 300) {
    const redirected =
      'The server redirects, and only a 307 or 308 within its origin is followed. Correct mcp.url.';
    return jsonAnswer({ message: error.status < 400 ? redirected : error.message }, error.status);
  }
  if (error instanceof DomainError && (sent || error.code !== 'CONNECTION_LOST')) throw error;
  throw new HttpError(sent ? 'CONNECTION_LOST' : 'UNREACHABLE', `The MCP server failed: ${messageOf(error)}`);
}
