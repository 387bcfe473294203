import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { Logger } from '@nestjs/common';
import { joinHeaders } from '../../platform/http/index.js';
import { isRecord, MIB } from '../../platform/index.js';
import {
  argumentsOf,
  CallError,
  callError,
  jsonAnswer,
  parseJson,
  type Answer,
  type CallRequest,
} from '../call.js';
import { isDenseBody, TOO_DENSE } from '../density.js';
import type { Relay } from '../exchange.js';
import { serveModel } from '../models/serve-model.js';
import type { Authority } from '../policy/authority.js';
import type { Calls } from '../attempt/calls.js';
import { Stopped } from '../attempt/lifetime.js';
import type { Steps } from '../attempt/steps.js';
import { withLinksBack } from '../requests/links.js';
import type { Message } from '../requests/message.js';
import { readPageRequest, readToolRequest } from '../requests/read-request.js';
import { destinationOf, type Destination } from './destination.js';
import type { GuestRecorder } from './guest-recorder.js';
import { memberRequest } from './member-request.js';
import { GuestTls } from './guest-tls.js';
import { forSdk, reply, replyWithError } from './replies.js';

const MAX_CONNECTIONS = 1024;
/** How many requests of the largest size a guest may have waiting in the server's memory. */
const MAX_FULL_REQUESTS = 8;

type RawRequest = Message<Buffer>;
type Received = Omit<RawRequest, 'body'> & { body: Buffer | null };
type Make = (request: CallRequest, relay?: Relay) => Promise<Answer>;

/** The gateway as one sandbox sees it. It only translates HTTP into calls and steps. */
export class GuestServer {
  private readonly logger = new Logger(GuestServer.name);
  private readonly server = createServer(
    { keepAliveTimeout: 0, requestTimeout: 0 },
    (request, response) => void this.serve(request, response),
  );
  private readonly tls = new GuestTls((socket) => this.server.emit('connection', socket));
  private connections = 0;
  private heldBytes = 0;

  constructor(
    private readonly calls: Calls,
    private readonly steps: Steps,
    private readonly recorder: GuestRecorder,
    private readonly authority: Authority,
    private readonly maxBytes: number,
  ) {}

  accept(socket: Duplex): void {
    if (this.connections >= MAX_CONNECTIONS) return void socket.destroy();
    this.connections += 1;
    this.tls.accept(socket.once('close', () => (this.connections -= 1)));
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, path = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
    const destination = destinationOf(request, path, this.authority);
    if (destination.kind === 'gateway' && path === '/turns')
      return this.recorder.serveTurns(request, response, this.steps);
    const held = { bytes: 0 };
    try {
      const body = await this.readBody(request, held);
      const raw = { method: request.method ?? '', path, query, headers: joinHeaders(request.headers), body };
      await this.route(destination, raw, response);
    } catch (error) {
      if (error instanceof CallError) return replyWithError(response, error);
      // The sandbox is being stopped, and an error would only set the agent's handlers going.
      if (error instanceof Stopped || !request.complete) return;
      this.logger.error(error);
      replyWithError(
        response,
        callError('PLATFORM_ERROR', "The gateway failed. The server's log has the cause."),
      );
    } finally {
      this.heldBytes -= held.bytes;
    }
  }

  /** Null when it is too large. It is read to its end all the same, so that its sender gets to hear why. */
  private async readBody(request: IncomingMessage, held: { bytes: number }): Promise<Buffer | null> {
    const chunks: Buffer[] = [];
    let fits = true;
    for await (const chunk of request as AsyncIterable<Buffer>) {
      fits &&=
        held.bytes + chunk.length <= this.maxBytes && this.heldBytes < this.maxBytes * MAX_FULL_REQUESTS;
      if (!fits) continue;
      chunks.push(chunk);
      held.bytes += chunk.length;
      this.heldBytes += chunk.length;
    }
    const body = fits ? Buffer.concat(chunks) : null;
    return body && !isDenseBody(body, request.headers['content-type']) ? body : null;
  }

  private oversized(path: string): CallRequest {
    const limit = `${this.maxBytes / MIB} MiB (PAWL_MAX_CALL_MIB)`;
    const fault = `A call can send ${limit}, and calls in parallel ${MAX_FULL_REQUESTS} times that. It cannot have ${TOO_DENSE}.`;
    return { kind: 'refused', code: 'LIMIT_EXCEEDED', name: path, args: {}, fault };
  }

  private async route(
    destination: Destination,
    { body, ...head }: Received,
    response: ServerResponse,
  ): Promise<void> {
    const caller = await this.recorder.callerOf(response);
    const handle = Number(head.headers['pawl-step']) || undefined;
    const make: Make = (request, relay) =>
      this.calls.make({
        principal: { authority: this.authority },
        request,
        place: this.steps.placeOf(handle),
        relay,
        caller,
      });
    if (destination.kind === 'refused') return reply(response, await make(destination));
    if (!body) return reply(response, await make(this.oversized(head.path)));
    const raw = { ...head, body, path: destination.below };
    if (destination.kind !== 'gateway') {
      const { kind, name, origin, providers } = destination;
      if (kind === 'provider') return serveModel({ ...raw, providers }, make, response);
      const base = origin.origin + head.path.slice(0, head.path.length - raw.path.length);
      return reply(response, await this.tool(name, base, raw, make));
    }
    const { route } = destination;
    if (route === 'call') return reply(response, await this.call(raw, make));
    if (route === 'sdk') return reply(response, await make(memberRequest(raw)));
    if (route === 'step') return reply(response, await this.step(raw, handle));
    if (route === 'tools') return reply(response, await this.toolUrl(raw, make));
    if (route === 'v1') return serveModel(raw, make, response);
    throw callError('NOT_IN_MANIFEST', 'The gateway serves tools at tool_url(name), and models below /v1.');
  }

  private async call({ body, headers }: RawRequest, make: Make): Promise<Answer> {
    const given = parseJson(body.toString());
    const { uses, args } = isRecord(given) ? given : {};
    const answer = await make({
      kind: 'tool',
      uses: typeof uses === 'string' ? uses : '',
      ...argumentsOf(args),
    });
    return forSdk(answer, headers['pawl-integers'] === 'exact');
  }

  /** A value goes in and comes back as the guest's own bytes, so a replay reads exactly what the first run did. */
  private async step({ path, body }: RawRequest, handle?: number): Promise<Answer> {
    if (path !== '/begin') {
      await this.steps.end(handle ?? 0, path === '/finish' ? body : null);
      return jsonAnswer(null);
    }
    const begun = await this.steps.begin(parseJson(body.toString()), handle);
    return 'value' in begun ? { status: 200, headers: {}, body: begun.value } : jsonAnswer(begun.handle, 201);
  }

  private async toolUrl(raw: RawRequest, make: Make): Promise<Answer> {
    const [, name = '', path = ''] = /^\/([^/]*)(.*)$/.exec(raw.path) ?? [];
    const { snapshot } = this.authority;
    if (snapshot?.graph.tools[name]?.type !== 'mcp')
      return this.tool(name, `http://${raw.headers.host}/tools/${name}`, { ...raw, path }, make);
    const { serveMcp } = await import('./mcp-server.js');
    return serveMcp(this.authority, name, raw, make);
  }

  private async tool(name: string, base: string, raw: RawRequest, make: Make): Promise<Answer> {
    const { snapshot } = this.authority;
    const tool = snapshot?.graph.tools[name];
    const answer = await make(
      tool?.type === 'web' && new URL(base).pathname === '/'
        ? readPageRequest(name, new URL(base), raw)
        : await readToolRequest(snapshot, name, raw),
    );
    return { ...answer, headers: withLinksBack(answer.headers, tool, { base, path: raw.path }) };
  }
}
