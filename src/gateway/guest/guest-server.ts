import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { Logger } from '@nestjs/common';
import { joinHeaders } from '../../platform/http/index.js';
import { isRecord } from '../../platform/index.js';
import {
  argumentsOf,
  CallError,
  callError,
  jsonAnswer,
  parseJson,
  type Answer,
  type CallRequest,
} from '../call.js';
import type { Receiver, Relay } from '../exchange.js';
import { serveModel } from '../models/serve-model.js';
import { findTracingRefusal } from '../models/tracing.js';
import type { Authority } from '../policy/authority.js';
import type { Calls } from '../attempt/calls.js';
import { Stopped } from '../attempt/lifetime.js';
import type { Steps } from '../attempt/steps.js';
import { asFirstReleased } from '../replay/released-message.js';
import type { Message } from '../requests/message.js';
import { Bodies, type BodyLimits, type Room } from './bodies.js';
import { destinationOf, type Destination } from './destination.js';
import type { GuestFiles } from './guest-files.js';
import type { GuestRecorder } from './guest-recorder.js';
import { forGuest, memberRequest } from './member-request.js';
import { GuestTls } from './guest-tls.js';
import { replyWithError } from './refusals.js';
import { forSdk, reply } from './replies.js';
import { serveTool } from './serve-tool.js';

const MAX_CONNECTIONS = 1024;

type RawRequest = Message<Buffer>;
type Make = (request: CallRequest, relay?: Relay) => Promise<Answer>;

/** Where a guest's calls are answered: by its own run's journal and the outside, or by another run's journal. */
export type Answers = Pick<Calls, 'make' | 'beganUnderFirstRelease'>;

/** The gateway as one sandbox sees it. It only translates HTTP into calls and steps. */
export class GuestServer {
  private readonly logger = new Logger(GuestServer.name);
  private readonly server = createServer(
    { keepAliveTimeout: 0, requestTimeout: 0 },
    (request, response) => void this.serve(request, response),
  );
  private readonly tls = new GuestTls((socket) => this.server.emit('connection', socket));
  private connections = 0;
  private readonly room: Room;

  constructor(
    private readonly calls: Answers,
    private readonly steps: Steps,
    private readonly recorder: GuestRecorder,
    private readonly files: GuestFiles,
    private readonly authority: Authority,
    limits: BodyLimits,
  ) {
    this.room = { ...limits, memoryBytes: 0, diskBytes: 0 };
  }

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
    const bodies = new Bodies(this.room);
    try {
      if (destination.kind === 'gateway' && destination.route === 'files') return await this.file(response);
      const head = { method: request.method ?? '', path, query, headers: joinHeaders(request.headers) };
      await this.route(destination, head, response, bodies);
    } catch (error) {
      if (error instanceof CallError)
        return replyWithError(response, error, this.calls.beganUnderFirstRelease);
      // The sandbox is being stopped, and an error would only set the agent's handlers going.
      if (error instanceof Stopped || !request.complete) return;
      this.logger.error(error);
      if (response.headersSent && destination.kind === 'tool') return void response.destroy();
      replyWithError(
        response,
        callError('PLATFORM_ERROR', "The gateway failed. The server's log has the cause."),
      );
    } finally {
      await bodies.release();
    }
  }

  private async route(
    destination: Destination,
    head: Omit<Message, 'body'>,
    response: ServerResponse,
    bodies: Bodies,
  ): Promise<void> {
    const { authority } = this;
    const isForTool = destination.kind === 'tool';
    const body = await bodies.read(response.req, isForTool);
    const tracing = !isForTool && findTracingRefusal(head.headers.host ?? '', head.path);
    if (tracing) throw tracing;
    const caller = await this.recorder.callerOf(response);
    const handle = Number(head.headers['pawl-step']) || undefined;
    const place = this.steps.placeOf(handle);
    const origin = { principal: { authority }, place, caller };
    const make: Make = (request, relay) => this.calls.make({ ...origin, request, relay });
    if (destination.kind === 'refused') return reply(response, await make(destination));
    const path = destination.below;
    if (body && isForTool) {
      const call = (request: CallRequest, receiver: Receiver): Promise<Answer> =>
        this.calls.make({ ...origin, request, receiver });
      return serveTool(authority.snapshot, destination, this.asMeant({ ...head, path, body }), call, {
        response,
        bodies,
      });
    }
    if (!Buffer.isBuffer(body)) return reply(response, await make(bodies.refusal(head.path, isForTool)));
    const raw = { ...head, path, body };
    if (destination.kind === 'provider')
      return serveModel({ ...raw, providers: destination.providers }, make, response);
    if (destination.kind !== 'gateway') {
      const { serveMcp } = await import('./mcp-server.js');
      return reply(response, await serveMcp(authority, destination.name, raw, make));
    }
    const { route } = destination;
    if (route === 'call') return reply(response, await this.call(raw, make));
    if (route === 'sdk') return reply(response, forGuest(await make(memberRequest(raw)), raw));
    if (route === 'step') return reply(response, await this.step(raw, handle));
    if (route === 'v1') return serveModel(this.asMeant(raw), make, response);
    throw callError('NOT_IN_MANIFEST', 'The gateway serves tools at tool_url(name), and models below /v1.');
  }

  private asMeant<Given extends Message>(message: Given): Given {
    return this.calls.beganUnderFirstRelease ? asFirstReleased(message) : message;
  }

  private async file(response: ServerResponse): Promise<void> {
    const caller = await this.recorder.callerOf(response);
    const place = this.steps.placeOf(Number(response.req.headers['pawl-step']));
    const principal = { authority: this.authority };
    return this.files.serve(response, (request) => this.calls.make({ principal, request, place, caller }));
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
}
