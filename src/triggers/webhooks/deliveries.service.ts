import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { SecretsService } from '../../access/index.js';
import { Database, InjectRepository } from '../../platform/database/index.js';
import { DomainError, sha256 } from '../../platform/index.js';
import { RunSettings } from '../../runs/index.js';
import { failedWith, FiringOutcome, type NewFiring } from '../firing.entity.js';
import { FiringsService } from '../firings.service.js';
import { secretNameOf, Trigger, type Webhook } from '../trigger.entity.js';
import { readBody, type Delivery } from './delivery.js';
import { deliveryIdOf, isWanted, nameOf, paramsOf, payloadOf, type WebhookEvent } from './rules.js';
import { challengeIn, isCertificateCheck } from './senders.js';
import { verifySignature } from './signatures.js';
import { WebhookSignals } from './webhook-signals.js';

/** What a sender is told. */
export type Receipt = NewFiring & { challenge?: string };

/** Turns deliveries into runs and signals. The secret in the URL takes the place of a key. */
@Injectable()
export class DeliveriesService {
  constructor(
    private readonly database: Database,
    @InjectRepository(Trigger) private readonly webhooks: Repository<Webhook>,
    private readonly settings: RunSettings,
    private readonly secrets: SecretsService,
    private readonly firings: FiringsService,
    private readonly signals: WebhookSignals,
  ) {}

  findWebhook(token: string): Promise<Webhook | null> {
    return this.webhooks.findOneBy({ tokenHash: sha256(token) });
  }

  /** Whatever comes of it goes into the webhook's history, a refusal too. */
  async receive(webhook: Webhook, delivery: Delivery): Promise<Receipt> {
    const { signature } = webhook.config;
    const filtered = { outcome: FiringOutcome.FILTERED };
    let deliveryId: string | null = null;
    try {
      if (isCertificateCheck(signature, delivery)) return await this.record(webhook, filtered);
      await this.admit(webhook, delivery);
      const event = { headers: delivery.headers, body: await readBody(delivery, signature) };
      const challenge = challengeIn(signature, event.body);
      if (challenge !== null) return { ...(await this.record(webhook, filtered)), challenge };
      if (!isWanted(webhook.config, event)) return await this.record(webhook, filtered);
      deliveryId = deliveryIdOf(webhook.config, event);
      // A repeat gets its run even if it differs from the first, as a retry's headers do.
      const earlier = deliveryId && (await this.firings.findTaken(webhook, deliveryId));
      if (earlier) return earlier;
      return await this.record(webhook, { ...(await this.pass(webhook, event, deliveryId)), deliveryId });
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      return this.record(webhook, { ...failedWith(error), deliveryId });
    }
  }

  async record(webhook: Webhook, firing: NewFiring): Promise<NewFiring> {
    await this.firings.record(this.database, webhook, firing);
    return firing;
  }

  private async admit(webhook: Webhook, delivery: Delivery): Promise<void> {
    const { signature } = webhook.config;
    if (signature) {
      const secret = await this.secrets.read(webhook.environment, secretNameOf(webhook));
      if (!secret) throw new DomainError('BAD_SIGNATURE', 'This webhook has no secret. Set one.');
      verifySignature(signature, secret, delivery);
    }
    if (webhook.paused)
      throw new DomainError('TRIGGER_PAUSED', 'This webhook is paused. Send it again later.');
  }

  private pass(webhook: Webhook, event: WebhookEvent, deliveryId: string | null): Promise<NewFiring> {
    const { config } = webhook;
    const session = nameOf(config.session, event);
    if (!config.signal)
      return this.firings.start(
        webhook,
        paramsOf(config, event, this.settings.maxParamsMib),
        deliveryId,
        session,
      );
    const signal = {
      name: config.signal,
      payload: payloadOf(config, event),
      runId: nameOf(config.runId, event),
      session,
    };
    return this.signals.send(webhook, signal, deliveryId);
  }
}
