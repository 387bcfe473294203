import { Injectable } from '@nestjs/common';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { SecretsService } from '../../access/index.js';
import { HttpClient } from '../../platform/http/index.js';
import { DomainError, withAbort } from '../../platform/index.js';
import { maskCallbacks, PublicUrl } from '../../runs/index.js';
import { Sponsors } from '../sponsors.js';
import { TriggerSettings } from '../triggers.settings.js';
import { bodyIn, type Message } from './formats.js';
import { secretNamesOf, type Notifier } from './notifier.entity.js';

/** Something that happened, as notifiers are told it. */
export interface News {
  environment: string;
  text: string;
  /** The dashboard's page for it, below its environment. */
  page: string;
  data: object;
}

/** Signs a message and sends it once, under the egress rule. */
@Injectable()
export class Courier {
  constructor(
    private readonly settings: TriggerSettings,
    private readonly http: HttpClient,
    private readonly secrets: SecretsService,
    private readonly sponsors: Sponsors,
    private readonly publicUrl: PublicUrl,
  ) {}

  /** The standard body, which is what is kept. */
  write(type: string, { environment, text, page, data }: News): string {
    const url = this.publicUrl.find(`/dashboard/${environment}/${page}`);
    const message: Message = { type, timestamp: new Date(), text, url, data: { environment, ...data } };
    return maskCallbacks(JSON.stringify(message));
  }

  /** Throws a `DomainError` unless the answer is a 2xx. It names the origin, and never the rest of the URL. */
  async send(
    notifier: Notifier,
    id: string,
    standardBody: string,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<void> {
    const { environment, name, origin } = notifier;
    await this.sponsors.assertNoneRevoked(notifier, `pawl notifiers set ${name} URL`);
    const names = secretNamesOf(notifier);
    const url = await this.secrets.read(environment, names.url);
    const secret = await this.secrets.read(environment, names.secret);
    if (!url || !secret) throw new DomainError('NOTIFIER_NOT_FOUND', 'The notifier has been deleted.');
    const body = bodyIn(notifier.format, standardBody);
    const now = new Date();
    const headers = {
      'content-type': 'application/json',
      'webhook-id': id,
      'webhook-timestamp': String(Math.floor(now.getTime() / 1000)),
      'webhook-signature': new StandardWebhook(secret).sign(id, now, body),
    };
    const seconds = this.settings.notificationTimeoutSeconds;
    const late = new DomainError('TIMEOUT', `${origin} did not answer within ${seconds} s.`);
    const { status } = await withAbort(signal, (exchange) => {
      const timer = setTimeout(() => exchange.abort(late), seconds * 1000);
      const request = {
        method: 'POST',
        url: new URL(url),
        headers,
        body,
        signal: exchange.signal,
        maxBytes: 0,
      };
      // Only the status counts, so the answer's body is never read.
      return this.http.open(request).finally(() => {
        clearTimeout(timer);
        exchange.abort();
      });
    });
    if (status >= 300) throw new DomainError('NOTIFICATION_REFUSED', `${origin} answered ${status}.`);
  }
}
