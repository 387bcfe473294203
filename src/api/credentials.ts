import type { IncomingHttpHeaders } from 'node:http';
import { fastifyCookie } from '@fastify/cookie';
import type { Ticket } from '../access/index.js';

export const PROOF_HEADER = 'x-pawl-session';

/** What a request shows to say who it is: a key, or a session's token. */
export type Credentials = { key?: string; session?: undefined } | { session: string };

/**
 * A session's token travels in two halves. One is an HttpOnly cookie, which no script can read. The other is
 * the proof, which the dashboard sends itself and no other origin can know. So a request that another site
 * makes the browser send lacks the proof, and a server on another port, which also gets the cookie, gains nothing.
 */
export function credentialsOf(
  headers: IncomingHttpHeaders,
  socketParams?: Record<string, unknown>,
): Credentials {
  const proof = socketParams?.[PROOF_HEADER] ?? headers[PROOF_HEADER];
  if (typeof proof !== 'string')
    return {
      key: bearerOf(socketParams?.authorization ?? socketParams?.Authorization ?? headers.authorization),
    };
  return { session: `${fastifyCookie.parse(headers.cookie ?? '')[cookieName(headers)] ?? ''}${proof}` };
}

export function bearerOf(authorization: unknown): string | undefined {
  return typeof authorization === 'string' ? /^\s*bearer\s+(\S+)\s*$/i.exec(authorization)?.[1] : undefined;
}

export function splitSession(
  { token, expiresAt }: Omit<Ticket, 'actor'>,
  headers: IncomingHttpHeaders,
): { cookie: string; proof: string } {
  const half = token.length / 2;
  const cookie = fastifyCookie.serialize(cookieName(headers), token.slice(0, half), {
    httpOnly: true,
    sameSite: 'strict',
    // The browser's own origin tells the truth behind a proxy that ends TLS.
    secure: headers.origin?.startsWith('https:'),
    path: '/',
    expires: expiresAt,
  });
  return { cookie, proof: token.slice(half) };
}

/**
 * Cookies ignore ports. The name does not, so two servers on one host keep a session each. A page's GET has no
 * `Origin`, and names its page in `Referer`.
 */
function cookieName({ origin, referer = '' }: IncomingHttpHeaders): string {
  const page = origin ?? referer;
  const port = URL.canParse(page) && new URL(page).port;
  return port ? `pawl_session_${port}` : 'pawl_session';
}
