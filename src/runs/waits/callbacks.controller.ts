import { Controller, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { DomainError, hasCode, MIB } from '../../platform/index.js';
import { payloadJsonOf } from './callback-payload.js';
import { CALLBACK_ROUTE } from './callback-token.js';
import { Callbacks } from './callbacks.js';
import { MAX_SIGNAL_BYTES, RunSignalsService } from './run-signals.service.js';
import type { RunCallback } from './signal.entity.js';

type CallbackRequest = FastifyRequest<{ Params: { token: string }; Body: Buffer | undefined }>;

const STATUS: Record<string, number> = {
  CALLBACK_NOT_FOUND: 404,
  IDEMPOTENCY_CONFLICT: 409,
  RUN_ENDED: 410,
  LIMIT_EXCEEDED: 413,
  TOO_MANY_SIGNALS: 429,
};

/** A sender's body may be of any type, so this route has a Fastify scope with no body parser of Nest's. */
@Controller()
export class CallbacksController implements OnModuleInit {
  private readonly admitted = new WeakMap<FastifyRequest, RunCallback>();

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly callbacks: Callbacks,
    private readonly signals: RunSignalsService,
  ) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((scope, _, done) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, parsed) => parsed(null, body));
      scope.setErrorHandler((error, _, reply) => refuse(reply, error));
      scope.addHook('onRequest', (request) => this.admit(request as CallbackRequest));
      scope.post(CALLBACK_ROUTE, { bodyLimit: MAX_SIGNAL_BYTES }, (request, reply) =>
        this.receive(request as CallbackRequest, reply),
      );
      done();
    });
  }

  /** This comes before the body is read, so a stranger cannot make the server hold one. */
  private async admit(request: CallbackRequest): Promise<void> {
    const callback = await this.callbacks.find(request.params.token);
    if (!callback) throw new DomainError('CALLBACK_NOT_FOUND', 'No run has this callback URL.');
    this.admitted.set(request, callback);
  }

  private async receive(request: CallbackRequest, reply: FastifyReply): Promise<FastifyReply> {
    const { runId, name } = this.admitted.get(request) as RunCallback;
    const { 'content-type': type = '', 'idempotency-key': key } = request.headers;
    const payloadJson = payloadJsonOf(request.body ?? Buffer.alloc(0), type);
    await this.signals.deliver({
      runId,
      name,
      payloadJson,
      idempotencyKey: key?.toString(),
      createdBy: 'callback',
    });
    return reply.status(202).send({});
  }
}

function refuse(reply: FastifyReply, thrown: unknown): FastifyReply {
  const error = hasCode(thrown, 'FST_ERR_CTP_BODY_TOO_LARGE')
    ? new DomainError('LIMIT_EXCEEDED', `The body is over the limit of ${MAX_SIGNAL_BYTES / MIB} MiB.`)
    : thrown;
  if (!(error instanceof DomainError)) throw error;
  const { code, message } = error;
  return reply.status(STATUS[code] ?? 400).send({ errors: [{ message, extensions: { code } }] });
}
