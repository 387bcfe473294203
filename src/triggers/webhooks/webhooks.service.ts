import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { SecretsService, type Caller } from '../../access/index.js';
import { Database, type Page } from '../../platform/database/index.js';
import { DomainError, sha256 } from '../../platform/index.js';
import { DispatchCheck } from '../../runs/index.js';
import type { ListRequest } from '../named-rows.js';
import { generateSecret } from '../signing-secret.js';
import { secretNameOf, type Webhook } from '../trigger.entity.js';
import { TriggersService, type Draft } from '../triggers.service.js';
import { readRules } from './rules.js';
import { checkSecret, isSendersSecret } from './signatures.js';
import type { WebhookSetInput } from './webhook.graphql.js';

export const HOOKS_PATH = '/hooks';

/** `path` and `secret` are given only by the save that makes them. */
export interface SavedWebhook {
  webhook: Webhook;
  path: string | null;
  secret: string | null;
}

const BLANK: Webhook['config'] = { signature: null, mapping: null, when: null, deliveryId: null };

@Injectable()
export class WebhooksService {
  constructor(
    private readonly database: Database,
    private readonly secrets: SecretsService,
    private readonly triggers: TriggersService,
    private readonly dispatches: DispatchCheck,
  ) {}

  list(caller: Caller, request: ListRequest = {}): Promise<Page<Webhook>> {
    return this.triggers.list(caller, 'webhook', request);
  }

  /** For a webhook that the caller has already been allowed to see. */
  async lacksSecret(webhook: Webhook): Promise<boolean> {
    const { signature } = webhook.config;
    if (!signature || !isSendersSecret(signature)) return false;
    return (await this.secrets.missing(webhook.environment, [secretNameOf(webhook)])).length > 0;
  }

  set(caller: Caller, input: WebhookSetInput): Promise<SavedWebhook> {
    return this.triggers.edit(caller, 'webhook', input, (draft) => this.save(caller, draft, input));
  }

  private async save(caller: Caller, draft: Draft<'webhook'>, input: WebhookSetInput): Promise<SavedWebhook> {
    const old = draft.earlier?.config ?? BLANK;
    const { signature = old.signature, mapping = old.mapping, when = old.when } = input;
    const { deliveryId = old.deliveryId, secret: given = null } = input;
    const { session = old.session ?? null, signal = old.signal ?? null, runId = old.runId ?? null } = input;
    const config = { signature, ...readRules({ mapping, when, deliveryId, session, signal, runId }) };
    if (session !== null && draft.base.workflow)
      throw new DomainError('INVALID_INPUT', 'A workflow has no sessions.', { field: 'session' });
    if (given !== null && !signature)
      throw new DomainError('INVALID_INPUT', 'A secret does nothing without a signature scheme.', {
        field: 'signature',
      });
    if (given !== null && signature) checkSecret(signature, given);
    const canMake = given === null && signature !== null && !isSendersSecret(signature);
    if (input.rotateSecret && !canMake)
      throw new DomainError(
        'INVALID_INPUT',
        'Pawl makes a secret only for a GitHub or a standard signature, and only if none is given.',
        { field: 'rotateSecret' },
      );
    await this.dispatches.check(caller, draft.base);

    const isNewScheme = signature !== old.signature;
    const made = canMake && (isNewScheme || input.rotateSecret) ? generateSecret() : null;
    const token = !draft.earlier || input.rotateUrl ? randomBytes(32).toString('base64url') : null;
    return this.database.transaction(async (tx) => {
      const webhook = await this.triggers.save(tx, caller, draft, {
        config,
        tokenHash: token && sha256(token),
      });
      const secret = given ?? made;
      if (secret) await this.secrets.put(tx, webhook.environment, secretNameOf(webhook), secret);
      // Stripe gives its secret only once it has the URL, so a webhook may be without one for a while.
      else if (isNewScheme) await this.secrets.remove(tx, webhook.environment, secretNameOf(webhook));
      return { webhook, path: token && `${HOOKS_PATH}/${token}`, secret: made };
    });
  }
}
