import { ServerResponse, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Controller, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { WebSocketServer, type WebSocket } from 'ws';
import { authorize, type Caller, type Scope } from '../access/index.js';
import {
  LOCAL_PATHS,
  LocalReplaysService,
  LocalRunsService,
  readReplayRequest,
  readRunRequest,
  REPLAYS_LOCALLY,
  RUNS_LOCALLY,
  Workstation,
  type Replayed,
} from '../local/index.js';
import { DomainError, MIB } from '../platform/index.js';
import { ApiSettings } from './api.settings.js';
import { bearerOf } from './credentials.js';
import { Gate } from './gate.js';
import { takeJson } from './json-routes.js';
import { toPublicError } from './public-error.js';

type Work = (caller: Caller, request: unknown, station: Workstation) => Promise<Replayed | void>;

/** The WebSockets of `pawl run --local`. An upgrade is routed like any request, so its key is checked before it is taken. */
@Controller()
export class LocalController implements OnModuleInit, OnModuleDestroy {
  private readonly sockets: WebSocketServer;
  private readonly upgrades = new WeakMap<IncomingMessage, Buffer>();
  private readonly serving = new Set<Promise<void>>();

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly settings: ApiSettings,
    private readonly gate: Gate,
    private readonly runs: LocalRunsService,
    private readonly replays: LocalReplaysService,
  ) {
    this.sockets = new WebSocketServer({ noServer: true, maxPayload: settings.maxRequestMib * MIB });
  }

  onModuleInit(): void {
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    const run: Work = (caller, request, station) => this.runs.run(caller, readRunRequest(request), station);
    const replay: Work = (caller, request, station) =>
      this.replays.replay(caller, readReplayRequest(request), station);
    void fastify.register((scope, _, done) => {
      takeJson(scope, this.settings);
      scope.get(LOCAL_PATHS.run, (request, reply) => this.accept(request, reply, RUNS_LOCALLY, run));
      scope.get(LOCAL_PATHS.replay, (request, reply) => this.accept(request, reply, REPLAYS_LOCALLY, replay));
      done();
    });
    fastify.server.on('upgrade', (request: IncomingMessage, socket: Socket, head: Buffer) => {
      if (!Object.values<string | undefined>(LOCAL_PATHS).includes(request.url)) return;
      this.upgrades.set(request, head);
      const refusal = new ServerResponse(request).once('finish', () => socket.destroySoon());
      refusal.assignSocket(socket);
      fastify.routing(request, refusal);
    });
  }

  /** Their runs are cancelled while the database is still there. */
  async onModuleDestroy(): Promise<void> {
    this.sockets.close();
    for (const socket of this.sockets.clients) socket.terminate();
    await Promise.all(this.serving);
  }

  private async accept(
    { raw }: FastifyRequest,
    reply: FastifyReply,
    scopes: Scope[],
    work: Work,
  ): Promise<void> {
    const credentials = { key: bearerOf(raw.headers.authorization) };
    const caller = await this.gate.admit(credentials);
    for (const scope of scopes) authorize(caller, scope);
    const head = this.upgrades.get(raw);
    if (!head)
      throw new DomainError(
        'INVALID_INPUT',
        'This is the WebSocket of `pawl run --local`. A proxy has to pass its upgrade on.',
      );
    reply.hijack().raw.detachSocket(raw.socket);
    this.sockets.handleUpgrade(raw, raw.socket, head, (socket) => {
      const unwatch = this.gate.watch(
        () => this.gate.authenticate(credentials),
        () => socket.terminate(),
      );
      const serving = serve(socket, caller, work).finally(() => {
        unwatch();
        this.serving.delete(serving);
      });
      this.serving.add(serving);
    });
  }
}

async function serve(socket: WebSocket, caller: Caller, work: Work): Promise<void> {
  const station = new Workstation(socket);
  try {
    station.tell({
      type: 'ended',
      replayed: (await work(caller, await station.request(), station)) ?? undefined,
    });
  } catch (error) {
    if (station.gone.aborted) return;
    const { code, message } = toPublicError(error);
    station.tell({
      type: 'refused',
      faults: error instanceof DomainError ? error.faults : [{ code, message }],
    });
  } finally {
    socket.close();
  }
}
