import { AsyncLocalStorage } from 'node:async_hooks';
import { Readable } from 'node:stream';
import { Client, SdkHttpError, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { HttpError, readAll, type HttpRequest, type HttpResponse } from '../../platform/http/index.js';
import { DomainError, unlessAborted } from '../../platform/index.js';
import { textOf, type Tool } from '../../projects/index.js';
import type { Exchange } from '../exchange.js';
import { spooledMessages } from './mcp-messages.js';
import { sealedBody } from './mcp-verbatim.js';

export type McpSettings = Extract<Tool, { type: 'mcp' }>['mcp'];

type Streaming = HttpResponse<AsyncIterable<Buffer>>;

const MAX_LIST_PAGES = 50;
const MAX_REDIRECTS = 5;
const GOODBYE_MS = 1000;
/** How long a server has to say which revisions it speaks, before it is taken for one that does not know the question. */
const PROBE_MS = 10_000;

/** The protocol says 404. Servers that follow the SDK's examples, its reference server among them, say 400. */
const refusesSession = (error: unknown): boolean =>
  error instanceof SdkHttpError && (error.status === 404 || error.status === 400);

/** The call that the SDK is working for, which it does not tell its `fetch`. */
export const asking = new AsyncLocalStorage<Exchange>();

/** One session with an MCP server. Its requests go through the guarded client like any other. */
export class McpSession {
  /** True once a stream of it has broken. */
  broken = false;

  private readonly closing = new AbortController();
  private client?: Client;
  private transport?: StreamableHTTPClientTransport;
  private connecting?: Promise<Client>;
  /** The SDK wraps what its `fetch` throws while it connects. */
  private failure?: DomainError;

  constructor(
    private readonly settings: McpSettings,
    private latest: Exchange,
  ) {}

  /** In the newest revision that both sides speak. */
  connect(exchange: Exchange): Promise<Client> {
    this.latest = exchange;
    // An older server should refuse the question of revisions, but some fail on it or keep silent.
    return (this.connecting ??= this.open('auto').catch(() => this.open('legacy')));
  }

  /** Whether that is why a request failed. A tool may fail with the same status after it has acted, so a ping has to agree. */
  async isForgotten(failure: unknown, signal: AbortSignal): Promise<boolean> {
    if (!this.client || this.transport?.sessionId === undefined || !refusesSession(failure)) return false;
    return this.client.ping({ signal, timeout: PROBE_MS }).then(() => false, refusesSession);
  }

  async close(): Promise<void> {
    const goodbye = this.transport?.terminateSession() ?? Promise.resolve();
    await unlessAborted(AbortSignal.timeout(GOODBYE_MS), goodbye).catch(() => undefined);
    this.closing.abort();
    await this.client?.close();
  }

  private async open(mode: 'auto' | 'legacy'): Promise<Client> {
    if (this.failure && this.failure.code !== 'CONNECTION_LOST') throw this.failure;
    const versionNegotiation = { mode, probe: { timeoutMs: PROBE_MS } };
    const client = new Client(
      { name: 'pawl', version: '1' },
      { versionNegotiation, listMaxPages: MAX_LIST_PAGES },
    );
    const transport = new StreamableHTTPClientTransport(new URL(textOf(this.settings.url)), {
      fetch: (_url, init) => this.fetch(init ?? {}),
    });
    // A large notification is no answer. Its call may go on for long, and must not keep the others waiting.
    transport.onmessage = (message) => {
      if ('method' in message) asking.getStore()?.intake.giveWay();
    };
    [this.client, this.transport] = [client, transport];
    await client.connect(transport);
    return client;
  }

  private async fetch({ method = 'GET', headers, body }: RequestInit): Promise<Response> {
    const own = Object.fromEntries(new Headers(headers));
    // This would open the server's own channel to the client, where nobody listens.
    if (method === 'GET' && !own['last-event-id']) return new Response(null, { status: 405 });
    const answer = await this.send(method, own, typeof body === 'string' ? body : undefined).catch(
      (error: unknown) => {
        if (error instanceof DomainError) this.failure = error;
        throw error;
      },
    );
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

  /** Follows a redirect that keeps the request, such as from `/mcp` to `/mcp/`. The tool's headers stay in its origin. */
  private async send(method: string, own: HttpRequest['headers'], body?: string): Promise<Streaming> {
    const { http, credentials, maxBytes } = this.latest;
    const headers = { ...credentials.headers(this.settings.headers), ...own };
    for (let url = credentials.url(this.settings.url), followed = 0; ; followed++) {
      const answer = await http.open({ method, url, headers, body, signal: this.closing.signal, maxBytes });
      const { location } = answer.headers;
      const next = location && [307, 308].includes(answer.status) ? URL.parse(location, url.href) : null;
      if (next?.origin !== url.origin || followed === MAX_REDIRECTS) return answer;
      await readAll(answer.body);
      url = next;
    }
  }

  /** The SDK holds all that it reads, so a large message is kept from it until the journal can take it. */
  private inTurn(answer: Streaming): AsyncIterable<Buffer> {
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
      this.broken = true;
      await this.client?.close();
    }
  }
}
