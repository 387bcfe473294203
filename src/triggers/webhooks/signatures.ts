import { createHmac, timingSafeEqual } from 'node:crypto';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { DomainError, messageOf } from '../../platform/index.js';
import { SignatureScheme } from '../trigger.entity.js';
import type { Delivery } from './delivery.js';

const MIN_SECRET_LENGTH = 16;
/** What Slack's and Stripe's own libraries allow. */
const WINDOW_SECONDS = 300;

const VERIFIERS: Record<SignatureScheme, (secret: string, delivery: Delivery) => void> = {
  GITHUB: verifyGithub,
  STANDARD: verifyStandard,
  SLACK: verifySlack,
  STRIPE: verifyStripe,
};

const refusal = (message: string): DomainError => new DomainError('BAD_SIGNATURE', message);

export function verifySignature(scheme: SignatureScheme, secret: string, delivery: Delivery): void {
  VERIFIERS[scheme](secret, delivery);
}

/** Slack and Stripe make the secret themselves, and take no other. */
export const isSendersSecret = (scheme: SignatureScheme): boolean =>
  scheme === SignatureScheme.SLACK || scheme === SignatureScheme.STRIPE;

/** Refuses a secret that is easy to guess, or that the scheme cannot use. */
export function checkSecret(scheme: SignatureScheme, secret: string): void {
  const refuse = (message: string): DomainError =>
    new DomainError('BAD_SECRET', message, { field: 'secret' });
  if (secret.length < MIN_SECRET_LENGTH) {
    const advice = isSendersSecret(scheme)
      ? "Copy the sender's signing secret."
      : 'Leave it out to have one made.';
    throw refuse(`The secret needs ${MIN_SECRET_LENGTH} characters or more. ${advice}`);
  }
  if (scheme === SignatureScheme.STRIPE && !/^whsec_\S+$/.test(secret))
    throw refuse('A signing secret of Stripe begins with "whsec_". It is not the API key.');
  if (scheme !== SignatureScheme.STANDARD) return;
  try {
    new StandardWebhook(secret);
  } catch {
    throw refuse('A Standard Webhooks secret is "whsec_" and then base64.');
  }
}

function verifyGithub(secret: string, { headers, body }: Delivery): void {
  const given = /^sha256=(.*)$/i.exec(headers['x-hub-signature-256'] ?? '')?.slice(1) ?? [];
  assertSigned('X-Hub-Signature-256', given, secret, '', body);
}

function verifySlack(secret: string, { headers, body }: Delivery): void {
  const time = headers['x-slack-request-timestamp'] ?? '';
  const given = /^v0=(.*)$/.exec(headers['x-slack-signature'] ?? '')?.slice(1) ?? [];
  assertSigned('X-Slack-Signature', given, secret, `v0:${time}:`, body);
  assertRecent(time);
}

/** While a secret is being replaced, Stripe signs with both. */
function verifyStripe(secret: string, { headers, body }: Delivery): void {
  const parts = (headers['stripe-signature'] ?? '').split(',').map((part) => part.trim().split('='));
  const valuesOf = (name: string): string[] =>
    parts.flatMap(([key, value = '']) => (key === name ? value : []));
  const [time = ''] = valuesOf('t');
  assertSigned('Stripe-Signature', valuesOf('v1'), secret, `${time}.`, body);
  assertRecent(time);
}

function verifyStandard(secret: string, { headers, body }: Delivery): void {
  try {
    new StandardWebhook(secret).verify(body, headers, { jsonParse: false });
  } catch (error) {
    throw refusal(`webhook-id, webhook-timestamp and webhook-signature do not verify: ${messageOf(error)}.`);
  }
}

function assertSigned(header: string, given: string[], secret: string, prefix: string, body: Buffer): void {
  const signatures = given.filter((each) => /^[0-9a-f]{64}$/i.test(each));
  if (signatures.length === 0)
    throw refusal(`${header} is missing or malformed. Give the sender the secret.`);
  const expected = createHmac('sha256', secret).update(prefix).update(body).digest();
  if (!signatures.some((each) => timingSafeEqual(Buffer.from(each, 'hex'), expected)))
    throw refusal(`${header} does not match the body. Check the sender's secret.`);
}

function assertRecent(seconds: string): void {
  if (Math.abs(Date.now() / 1000 - Number(seconds)) <= WINDOW_SECONDS) return;
  throw refusal(`The signature's time is more than ${WINDOW_SECONDS / 60} minutes from this server's.`);
}
