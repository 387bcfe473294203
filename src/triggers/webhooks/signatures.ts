import { createHmac, timingSafeEqual } from 'node:crypto';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { DomainError, messageOf } from '../../platform/index.js';
import { SignatureScheme } from '../trigger.entity.js';
import type { Delivery } from './delivery.js';

const MIN_SECRET_LENGTH = 16;

const refusal = (message: string): DomainError => new DomainError('BAD_SIGNATURE', message);

export function verifySignature(scheme: SignatureScheme, secret: string, delivery: Delivery): void {
  if (scheme === SignatureScheme.GITHUB) verifyGithub(secret, delivery);
  else verifyStandard(secret, delivery);
}

/** Refuses a secret that is easy to guess, or that the scheme cannot use. */
export function checkSecret(scheme: SignatureScheme, secret: string): void {
  const refuse = (message: string): DomainError =>
    new DomainError('BAD_SECRET', message, { field: 'secret' });
  if (secret.length < MIN_SECRET_LENGTH)
    throw refuse(`The secret needs ${MIN_SECRET_LENGTH} characters or more. Leave it out to have one made.`);
  if (scheme === SignatureScheme.GITHUB) return;
  try {
    new StandardWebhook(secret);
  } catch {
    throw refuse('A Standard Webhooks secret is "whsec_" and then base64.');
  }
}

function verifyGithub(secret: string, { headers, body }: Delivery): void {
  const given = /^sha256=([0-9a-f]{64})$/i.exec(headers['x-hub-signature-256'] ?? '')?.[1];
  if (!given) throw refusal('X-Hub-Signature-256 is missing or malformed. Give the sender the secret.');
  if (!timingSafeEqual(Buffer.from(given, 'hex'), createHmac('sha256', secret).update(body).digest()))
    throw refusal("X-Hub-Signature-256 does not match the body. Check the sender's secret.");
}

function verifyStandard(secret: string, { headers, body }: Delivery): void {
  try {
    new StandardWebhook(secret).verify(body, headers, { jsonParse: false });
  } catch (error) {
    throw refusal(`webhook-id, webhook-timestamp and webhook-signature do not verify: ${messageOf(error)}.`);
  }
}
