import { Controller, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { joinHeaders } from '../../platform/http/index.js';
import { hasCode, MIB } from '../../platform/index.js';
import type { RunError } from '../../runs/index.js';
import { failedWith, FiringOutcome, type NewFiring } from '../firing.entity.js';
import { SignatureScheme, type Webhook } from '../trigger.entity.js';
import { TriggerSettings } from '../triggers.settings.js';
import { DeliveriesService } from './deliveries.service.js';
import { HOOKS_PATH } from './webhooks.service.js';

type HookRequest = FastifyRequest<{ Params: { token: string }; Body: Buffer | undefined }>;

/** Any other refusal is about the params or the target, and is a 422. */
const STATUS: Record<string, number> = {
  BAD_BODY: 400,
  BAD_ENCODING: 400,
  BAD_SIGNATURE: 401,
  WEBHOOK_NOT_FOUND: 404,
  LIMIT_EXCEEDED: 413,
  RATE_LIMITED: 429,
  QUEUE_FULL: 429,
  TOO_MANY_SIGNALS: 429,
  TRIGGER_PAUSED: 503,
  KEY_REVOKED: 503,
};

/** A signature covers the body as it was sent, so this route has a Fastify scope with no body parser of Nest's. */
@Controller()
export class WebhooksController implements OnModuleInit {
  private readonly admitted = new WeakMap<FastifyRequest, Webhook>();
  private readonly limiter: RateLimiterMemory | null;

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly settings: TriggerSettings,
    private readonly deliveries: DeliveriesService,
  ) {
    const points = settings.webhookRateLimit;
    this.limiter = points > 0 ? new RateLimiterMemory({ points, duration: 60 }) : null;
  }

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((scope, _, done) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', { parseAs: 'buffer' }, (_, body, parsed) => parsed(null, body));
      scope.setErrorHandler((error, request, reply) => this.refuseIfTooLarge(error, request, reply));
      scope.addHook('onRequest', (request, reply) => this.admit(request as HookRequest, reply));
      scope.post(`${HOOKS_PATH}/:token`, { bodyLimit: this.settings.maxWebhookMib * MIB }, (request, reply) =>
        this.receive(request as HookRequest, reply),
      );
      done();
    });
  }

  /** This comes before the body is read, so a stranger cannot make the server hold one. */
  private async admit(request: HookRequest, reply: FastifyReply): Promise<unknown> {
    const webhook = await this.deliveries.findWebhook(request.params.token);
    if (!webhook) return refuse(reply, { code: 'WEBHOOK_NOT_FOUND', message: 'No webhook has this URL.' });
    this.admitted.set(request, webhook);
    return this.limiter?.consume(webhook.id).catch(({ msBeforeNext }: RateLimiterRes) =>
      refuse(reply.header('retry-after', Math.ceil(msBeforeNext / 1000)), {
        code: 'RATE_LIMITED',
        message: `This webhook is over its limit of ${this.settings.webhookRateLimit} deliveries a minute.`,
      }),
    );
  }

  private async receive(request: HookRequest, reply: FastifyReply): Promise<FastifyReply> {
    const delivery = { headers: joinHeaders(request.headers), body: request.body ?? Buffer.alloc(0) };
    const webhook = this.admitted.get(request) as Webhook;
    const { challenge, ...firing } = await this.deliveries.receive(webhook, delivery);
    if (firing.error || webhook.config.signature !== SignatureScheme.SLACK) return answer(reply, firing);
    // Slack takes only a 200 for a command, and would show its body to the person who typed it.
    return reply.send(challenge && { challenge });
  }

  private async refuseIfTooLarge(
    error: unknown,
    request: FastifyRequest,
    reply: FastifyReply,
  ): Promise<FastifyReply> {
    const webhook = this.admitted.get(request);
    if (!webhook || !hasCode(error, 'FST_ERR_CTP_BODY_TOO_LARGE')) throw error;
    const message = `The body is over the limit of ${this.settings.maxWebhookMib} MiB (PAWL_MAX_WEBHOOK_MIB).`;
    return answer(
      reply,
      await this.deliveries.record(webhook, failedWith({ code: 'LIMIT_EXCEEDED', message })),
    );
  }
}

function answer(reply: FastifyReply, { outcome, runId = null, error }: NewFiring): FastifyReply {
  if (error) return refuse(reply, error);
  return reply.status(outcome === FiringOutcome.FILTERED ? 200 : 202).send({ outcome, runId });
}

function refuse(reply: FastifyReply, { code, message }: RunError): FastifyReply {
  return reply.status(STATUS[code] ?? 422).send({ errors: [{ message, extensions: { code } }] });
}
