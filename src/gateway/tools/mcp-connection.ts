import { AsyncLocalStorage } from 'node:async_hooks';
import { Readable } from 'node:stream';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  CallToolResultSchema,
  ErrorCode,
  McpError,
  type Tool as McpTool,
} from '@modelcontextprotocol/sdk/types.js';
import { HttpError, type HttpResponse } from '../../platform/http/index.js';
import { DomainError, messageOf, unlessAborted, type JsonObject } from '../../platform/index.js';
import { textOf, type Tool } from '../../projects/index.js';
import { jsonAnswer, type Answer } from '../call.js';
import type { Exchange } from '../exchange.js';
import { MCP_RESULT } from './answer-value.js';
import { spooledMessages } from './mcp-messages.js';
import { sealedBody, unsealed } from './mcp-verbatim.js';

type McpSettings = Extract<Tool, { type: 'mcp' }>['mcp'];

const MAX_LIST_PAGES = 50;
const GOODBYE_MS = 1000;
/** The gateway keeps the time, so the SDK's own limit is put out of the way. */
const NO_TIMEOUT_MS = 2 ** 31 - 1;

/** The call that the SDK is working for, which it does not tell its `fetch`. */
const asking = new AsyncLocalStorage<Exchange>();

/** One attempt's session with an MCP server. Its requests go through the guarded client like any other. */
export class McpConnection {
  /** True once it should not be used for another call. */
  spoilt = false;

  private readonly client = new Client({ name: 'pawl', version: '1' });
  private readonly transport: StreamableHTTPClientTransport;
  private readonly closing = new AbortController();
  private connecting?: Promise<void>;

  constructor(
    private readonly settings: McpSettings,
    private latest: Exchange,
  ) {
    this.transport = new StreamableHTTPClientTransport(new URL(textOf(settings.url)), {
      fetch: (_url, init) => this.fetch(init ?? {}),
    });
    // A large notification is no answer. Its call may go on for long, and must not keep the others waiting.
    this.transport.onmessage = (message) => {
      if ('method' in message) asking.getStore()?.intake.giveWay();
    };
  }

  call(name: string, args: JsonObject, exchange: Exchange): Promise<Answer> {
    return this.ask(exchange, async (options) => {
      const _meta = { 'pawl/idempotencyKey': exchange.idempotencyKey };
      const params = { name, arguments: args, _meta };
      // `callTool` would check the sealed content against the server's own schema.
      const result = await this.client.request(
        { method: 'tools/call', params },
        CallToolResultSchema,
        options,
      );
      return unsealed(jsonAnswer(result, result.isError ? 422 : 200, MCP_RESULT));
    });
  }

  list(exchange: Exchange): Promise<Answer> {
    return this.ask(exchange, async (options) => {
      const tools: McpTool[] = [];
      let cursor: string | undefined;
      for (let page = 0; page === 0 || (cursor && page < MAX_LIST_PAGES); page++) {
        const listed = await this.client.listTools({ cursor }, options);
        tools.push(...listed.tools);
        cursor = listed.nextCursor;
      }
      return unsealed(jsonAnswer(tools));
    });
  }

  async close(): Promise<void> {
    await unlessAborted(AbortSignal.timeout(GOODBYE_MS), this.transport.terminateSession()).catch(
      () => undefined,
    );
    this.closing.abort();
    await this.client.close();
  }

  private async ask(exchange: Exchange, work: (options: RequestOptions) => Promise<Answer>): Promise<Answer> {
    this.latest = exchange;
    const { signal } = exchange;
    let sent = false;
    try {
      await unlessAborted(signal, (this.connecting ??= this.client.connect(this.transport)));
      sent = true;
      return await asking.run(exchange, work, { signal, timeout: NO_TIMEOUT_MS });
    } catch (thrown) {
      const error: unknown = signal.aborted ? signal.reason : thrown;
      if (sent && error instanceof McpError && error.code !== Number(ErrorCode.ConnectionClosed)) {
        return jsonAnswer({ code: error.code, message: error.message }, 422);
      }
      this.spoilt = true;
      if (error instanceof StreamableHTTPError && (error.code ?? 0) >= 300) {
        return jsonAnswer({ message: error.message }, error.code);
      }
      if (error instanceof DomainError && (sent || error.code !== 'CONNECTION_LOST')) throw error;
      throw new HttpError(
        sent ? 'CONNECTION_LOST' : 'UNREACHABLE',
        `The MCP server failed: ${messageOf(error)}`,
      );
    }
  }

  private async fetch({ method = 'GET', headers, body }: RequestInit): Promise<Response> {
    const own = Object.fromEntries(new Headers(headers));
    // This would open the server's own channel to the client, where nobody listens.
    if (method === 'GET' && !own['last-event-id']) return new Response(null, { status: 405 });
    const { http, credentials, maxBytes } = this.latest;
    const answer = await http.open({
      method,
      url: credentials.url(this.settings.url),
      headers: { ...credentials.headers(this.settings.headers), ...own },
      body: typeof body === 'string' ? body : undefined,
      signal: this.closing.signal,
      maxBytes,
    });
    // Without a location, the SDK has no redirect to follow.
    const { location: _, ...kept } = answer.headers;
    const content = [204, 205, 304].includes(answer.status)
      ? null
      : Readable.from(this.watch(sealedBody({ ...answer, body: this.inTurn(answer) })));
    return new Response(content && (Readable.toWeb(content) as ReadableStream), {
      status: answer.status,
      headers: kept,
    });
  }

  /** The SDK holds all that it reads, so a large message is kept from it until the journal can take it. */
  private inTurn(answer: HttpResponse<AsyncIterable<Buffer>>): AsyncIterable<Buffer> {
    const exchange = asking.getStore();
    if (!exchange) return answer.body;
    return spooledMessages(answer, (spool) => {
      const reading = exchange.intake.read(spool, this.closing.signal);
      return (spool.isLarge && exchange.offTheClock?.(reading)) || reading;
    });
  }

  /** The SDK would wait for ever on a call whose stream broke. Closing fails the calls that are out. */
  private async *watch(body: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    try {
      yield* body;
    } catch (error) {
      if (!(error instanceof HttpError)) return;
      this.spoilt = true;
      await this.client.close();
    }
  }
}
