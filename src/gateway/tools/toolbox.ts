import type { HttpResponse, Incoming } from '../../platform/http/index.js';
import { MIB } from '../../platform/index.js';
import type { Tool } from '../../projects/index.js';
import { authenticated } from '../auth/authenticate.js';
import { jsonAnswer, type Answer, type ToolRequest } from '../call.js';
import type { Exchange } from '../exchange.js';
import type { ToolPermit } from '../policy/permit.js';
import { runStatement } from '../postgres/postgres-tool.js';
import { answerOf, download } from './download.js';
import { sendHttp } from './http-tool.js';
import type { Arrival } from './intake.js';
import type { McpConnection } from './mcp-connection.js';
import { withRetries } from './retry.js';
import { openPage, readPage } from './web-page.js';

/** Carries out one attempt's tool calls, once they are permitted. */
export class Toolbox {
  private readonly connections = new Map<Tool, McpConnection>();

  constructor(private readonly timeoutSeconds: number) {}

  /** Its answer is masked. */
  async call(permit: ToolPermit, request: ToolRequest, exchange: Exchange): Promise<Answer> {
    const terms = {
      retry: permit.tool.retry,
      idempotent: permit.operation.idempotent,
      timeoutSeconds: this.timeoutSeconds,
    };
    const { outlet } = exchange;
    const open = outlet && openerOf(permit, request);
    if (open) {
      // An upload has a second more for each MiB.
      terms.timeoutSeconds += Math.floor(((request.written ?? request.edited)?.body.length ?? 0) / MIB);
      return answerOf(
        await withRetries(terms, exchange, (each) => download(open, outlet, authenticated(permit, each))),
        exchange,
      );
    }
    const arrival = await withRetries(terms, exchange, (each) =>
      this.send(permit, request, authenticated(permit, each)),
    );
    // The wait for its turn is no part of the tool's time.
    return exchange.credentials.maskAnswer(await exchange.intake.load(arrival, exchange.signal));
  }

  /** What an MCP server says that it offers. */
  list(tool: Tool, exchange: Exchange): Promise<Answer> {
    const terms = { retry: tool.retry, idempotent: true, timeoutSeconds: this.timeoutSeconds };
    return withRetries(terms, exchange, async (each) =>
      tool.type === 'mcp' ? (await this.connect(tool)).list(each) : jsonAnswer([]),
    );
  }

  async close(): Promise<void> {
    await Promise.all([...this.connections.values()].map((connection) => connection.close()));
  }

  private async send(
    { tool, name, operation }: ToolPermit,
    request: ToolRequest,
    exchange: Exchange,
  ): Promise<Arrival> {
    const { uses, args } = request;
    if (tool.type === 'http' && operation.route)
      return exchange.intake.receive(await sendHttp(tool, operation.route, operation, request, exchange));
    if (tool.type === 'web') return readPage(tool, args.url as string, exchange);
    if (tool.type === 'mcp') return (await this.connect(tool)).call(name.operation, args, exchange);
    if (tool.type === 'postgres') {
      const { timeoutSeconds } = this;
      return runStatement({ settings: tool.postgres, operation, args, timeoutSeconds }, exchange);
    }
    return jsonAnswer({ uses, arguments: args });
  }

  private async connect(tool: Extract<Tool, { type: 'mcp' }>): Promise<McpConnection> {
    // The SDK is slow to load, and most servers never need it.
    const { McpConnection } = await import('./mcp-connection.js');
    const connection = this.connections.get(tool) ?? new McpConnection(tool.mcp);
    this.connections.set(tool, connection);
    return connection;
  }
}

/** How a request that the agent wrote goes out. Null for a tool that does not speak HTTP. */
function openerOf(
  { tool, operation }: ToolPermit,
  request: ToolRequest,
): ((exchange: Exchange) => Promise<HttpResponse<Incoming>>) | null {
  const { route } = operation;
  if (tool.type === 'http' && route) return (exchange) => sendHttp(tool, route, operation, request, exchange);
  return tool.type === 'web' ? (exchange) => openPage(request, exchange) : null;
}
