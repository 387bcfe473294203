import { Injectable } from '@nestjs/common';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { SecretsService } from '../../access/index.js';
import { HttpClient } from '../../platform/http/index.js';
import { DomainError, withAbort } from '../../platform/index.js';
import { Sponsors } from '../sponsors.js';
import { TriggerSettings } from '../triggers.settings.js';
import { secretNamesOf, type Notifier } from './notifier.entity.js';

/** The payload that Standard Webhooks recommends, with one line for people. */
export function bodyOf(type: string, text: string, data: object): string {
  return JSON.stringify({ type, timestamp: new Date(), text, data });
}

/** Signs a message and sends it once, under the egress rule. */
@Injectable()
export class Courier {
  constructor(
    private readonly settings: TriggerSettings,
    private readonly http: HttpClient,
    private readonly secrets: SecretsService,
    private readonly sponsors: Sponsors,
  ) {}

  /** Throws a `DomainError` unless the answer is a 2xx. It names the origin, and never the rest of the URL. */
  async send(
    notifier: Notifier,
    id: string,
    body: string,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<void> {
    const { environment, name, origin } = notifier;
    await this.sponsors.assertNoneRevoked(notifier, `pawl notifiers set ${name} URL`);
    const names = secretNamesOf(notifier);
    const url = await this.secrets.read(environment, names.url);
    const secret = await this.secrets.read(environment, names.secret);
    if (!url || !secret) throw new DomainError('NOTIFIER_NOT_FOUND', 'The notifier has been deleted.');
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
