import { Controller, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { DomainError } from '../../platform/index.js';
import { RunsService, StreamTokens, type Run } from '../../runs/index.js';
import { ApiSettings } from '../api.settings.js';
import { credentialsOf } from '../credentials.js';
import { Gate } from '../gate.js';
import { takeJson, whenGone } from '../json-routes.js';
import { readDispatch } from './dispatch-request.js';
import { bookmarkOf, wantsStream } from './event-stream.js';
import { RunStreams, type Reader } from './run-streams.js';
import { RunViews } from './run-views.js';

type Kind = 'agent' | 'workflow';
type Start = FastifyRequest<{ Params: { name: string } }>;
type Read = FastifyRequest<{ Params: { id: string }; Querystring: { token?: string | string[] } }>;

const EVENTS_PATH = '/runs/:id/events';
/** No cookie opens a stream by itself, so any page may ask. */
const ANY_ORIGIN = { 'access-control-allow-origin': '*' };
const PREFLIGHT = {
  ...ANY_ORIGIN,
  'access-control-allow-headers': 'last-event-id, cache-control',
  'access-control-max-age': '86400',
};

/** Starts and follows runs for an application that speaks plain HTTP. */
@Controller()
export class RunsController implements OnModuleInit {
  private readonly callers = new WeakMap<FastifyRequest, Caller>();

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly settings: ApiSettings,
    private readonly gate: Gate,
    private readonly agents: AgentsService,
    private readonly runs: RunsService,
    private readonly tokens: StreamTokens,
    private readonly views: RunViews,
    private readonly streams: RunStreams,
  ) {}

  onModuleInit(): void {
    // The key is checked before the body is read, so a stranger cannot make the server parse anything.
    const onRequest = async (request: FastifyRequest): Promise<void> =>
      void this.callers.set(request, await this.gate.admit(credentialsOf(request.headers)));
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((scope, _, done) => {
      takeJson(scope, this.settings);
      for (const kind of ['agent', 'workflow'] as const)
        scope.post(`/${kind}s/:name/runs`, { onRequest }, (request, reply) =>
          this.start(kind, request as Start, reply),
        );
      scope.get('/runs/:id', (request) => this.read(request as Read));
      scope.get(EVENTS_PATH, { exposeHeadRoute: false }, (request, reply) =>
        this.follow(request as Read, reply),
      );
      scope.options(EVENTS_PATH, (_, reply) => reply.status(204).headers(PREFLIGHT).send());
      done();
    });
  }

  private async start(kind: Kind, request: Start, reply: FastifyReply): Promise<unknown> {
    const { headers, params, body } = request;
    const caller = this.callers.get(request) as Caller;
    const from = bookmarkOf(headers);
    const { wait, ...input } = readDispatch(body, headers);
    const isStream = wantsStream(headers) || from !== null;
    const dispatch = { ...input, [kind]: params.name, wait: !isStream && (wait ?? true) };
    const run = from
      ? await this.resumed(caller, from.runId, kind, params.name)
      : await this.runs.dispatch(caller, dispatch, whenGone(reply));
    void reply.header('location', `/runs/${run.id}`);
    if (isStream) return this.streams.send(reply, run, from, this.keyHolder(caller, request));
    return reply.status(run.finishedAt ? 200 : 202).send(await this.views.of(caller, run));
  }

  private async resumed(caller: Caller, id: string, kind: Kind, name: string): Promise<Run> {
    const run = await this.runs.get(caller, id, Scope.RUN);
    const agent = run.agentId === null ? null : await this.agents.loadSummary(run.agentId);
    if (name === (kind === 'agent' ? agent?.name : run.workflow)) return run;
    throw new DomainError('INVALID_INPUT', `Last-Event-ID is not from a run of this ${kind}.`);
  }

  private async read({ headers, params }: Read): Promise<object> {
    const caller = await this.gate.admit(credentialsOf(headers));
    return this.views.of(caller, await this.runs.get(caller, params.id));
  }

  private async follow(request: Read, reply: FastifyReply): Promise<void> {
    const { headers, params, query } = request;
    void reply.headers(ANY_ORIGIN);
    const [run, reader] = await (query.token === undefined
      ? this.admitByKey(request)
      : this.admitByToken(params.id, String(query.token)));
    return this.streams.send(reply, run, bookmarkOf(headers), reader);
  }

  private async admitByKey(request: Read): Promise<[Run, Reader]> {
    const caller = await this.gate.admit(credentialsOf(request.headers));
    return [await this.runs.get(caller, request.params.id), this.keyHolder(caller, request)];
  }

  /** A token shows what was emitted, and how the run stands. The output and the error's message are the application's. */
  private async admitByToken(id: string, token: string): Promise<[Run, Reader]> {
    const check = (): Promise<void> => this.tokens.check(id, token);
    await check();
    // A browser must not be able to use up the limit of the key that gave it the token.
    await this.gate.count(`stream:${id}`, "run's stream");
    const run = await this.runs.load(id);
    if (!run) throw new DomainError('RUN_NOT_FOUND', 'This run is no longer kept.');
    return [
      run,
      { check, view: ({ status, error }) => ({ id, status, error: error && { code: error.code } }) },
    ];
  }

  private keyHolder(caller: Caller, { headers }: FastifyRequest): Reader {
    return {
      check: () => this.gate.authenticate(credentialsOf(headers)),
      view: (run) => this.views.of(caller, run),
    };
  }
}
