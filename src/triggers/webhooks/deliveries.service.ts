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
import { deliveryIdOf, isWanted, paramsOf, type WebhookEvent } from './rules.js';
import { verifySignature } from './signatures.js';

/** Turns deliveries into runs. The secret in the URL takes the place of a key. */
@Injectable()
export class DeliveriesService {
  constructor(
    private readonly database: Database,
    @InjectRepository(Trigger) private readonly webhooks: Repository<Webhook>,
    private readonly settings: RunSettings,
    private readonly secrets: SecretsService,
    private readonly firings: FiringsService,
  ) {}

  findWebhook(token: string): Promise<Webhook | null> {
    return this.webhooks.findOneBy({ tokenHash: sha256(token) });
  }

  /** Whatever comes of it goes into the webhook's history, a refusal too. */
  async receive(webhook: Webhook, delivery: Delivery): Promise<NewFiring> {
    let deliveryId: string | null = null;
    try {
      await this.admit(webhook, delivery);
      const event = { headers: delivery.headers, body: await readBody(delivery) };
      if (!isWanted(webhook.config, event))
        return await this.record(webhook, { outcome: FiringOutcome.FILTERED });
      deliveryId = deliveryIdOf(webhook.config, event);
      return await this.start(webhook, event, deliveryId);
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

  private async start(webhook: Webhook, event: WebhookEvent, deliveryId: string | null): Promise<NewFiring> {
    // A repeat gets its run even if it differs from the first, as a retry's headers do.
    const earlier = deliveryId && (await this.firings.findStarted(webhook, deliveryId));
    if (earlier) return earlier;
    const params = paramsOf(webhook.config, event, this.settings.maxParamsMib);
    const started = await this.firings.start(webhook, params, deliveryId);
    return this.record(webhook, { ...started, deliveryId });
  }
}
