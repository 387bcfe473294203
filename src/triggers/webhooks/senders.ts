// What is particular to one sender, apart from how it signs.
import { isRecord, sha256, type Json } from '../../platform/index.js';
import { SignatureScheme } from '../trigger.entity.js';
import type { Delivery } from './delivery.js';

const ID_HEADERS = ['webhook-id', 'x-github-delivery', 'idempotency-key'];

/** Slack tries the certificate of a command's URL with a form that it does not sign. */
export function isCertificateCheck(scheme: SignatureScheme | null, { body }: Delivery): boolean {
  return (
    scheme === SignatureScheme.SLACK && body.length < 1000 && /(^|&)ssl_check=1(&|$)/.test(body.toString())
  );
}

/** Slack sends events only to a URL that has given this back. */
export function challengeIn(scheme: SignatureScheme | null, body: Json): string | null {
  if (scheme !== SignatureScheme.SLACK || !isRecord(body) || body.type !== 'url_verification') return null;
  return typeof body.challenge === 'string' ? body.challenge : null;
}

/** Slack and Stripe sign no header that names a delivery, so only the body can tell a replay. */
export function usualIdOf(
  scheme: SignatureScheme | null,
  { headers, body }: { headers: Delivery['headers']; body: Json },
): Json | undefined {
  const fields = isRecord(body) ? body : {};
  if (scheme === SignatureScheme.SLACK)
    return (
      fields.event_id ||
      fields.trigger_id ||
      sha256(`${headers['x-slack-request-timestamp']} ${JSON.stringify(body)}`)
    );
  if (scheme === SignatureScheme.STRIPE) return fields.id || sha256(JSON.stringify(body));
  return ID_HEADERS.map((name) => headers[name]).find(Boolean);
}
