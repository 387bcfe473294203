import { z } from 'zod';
import { canonicalJson, messageOf, sha256 } from '../../platform/index.js';
import { secretNamesIn, type HttpAuth, type Template } from '../../projects/index.js';
import { HttpError } from '../../platform/http/index.js';
import { callError } from '../call.js';
import type { Credentials } from '../secrets/credentials.js';
import type { Issuer, Post } from './issuer.js';

type Settings = Extract<HttpAuth, { type: 'oauth2' }>;

const MAX_REASON_LENGTH = 2000;

/** It asks for little: an answer that is turned down here takes the only copy of the next refresh token with it. */
const GRANTED = z.object({
  access_token: z.string().regex(/^[ -~]+$/),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
  refresh_token: z.string().min(1).optional().catch(undefined),
});
/** Some services refuse with the status 200. */
const REFUSED = z.object({ error: z.string() });

export function oauth2Issuer(settings: Settings, credentials: Credentials): Issuer {
  const fill = (template: Template): string => credentials.text(template).trim();
  const client = {
    tokenEndpoint: credentials.url(settings.tokenUrl).href,
    clientId: fill(settings.clientId),
    clientSecret: settings.clientSecret && fill(settings.clientSecret),
    authenticationMethod: settings.clientAuth === 'body' ? ('client_secret_post' as const) : undefined,
  };
  const fields = {
    ...Object.fromEntries(Object.entries(settings.params).map(([name, value]) => [name, fill(value)])),
    scope: settings.scopes.join(' ') || undefined,
  };
  const firstRefreshToken = settings.refreshToken && fill(settings.refreshToken);
  return {
    purpose: sha256(canonicalJson({ client, fields, firstRefreshToken })),
    firstRefreshToken,
    async issue(post, refreshToken) {
      const { OAuth2Client } = await import('@badgateway/oauth2-client');
      const grant = refreshToken
        ? { grant_type: 'refresh_token' as const, refresh_token: refreshToken }
        : { grant_type: 'client_credentials' as const };
      const answer: unknown = await new OAuth2Client({ ...client, fetch: fetchBy(post) })
        .request('tokenEndpoint', { ...fields, ...grant })
        .catch((error: unknown) => {
          if (error instanceof HttpError) throw error;
          // A parser's message quotes its input, which may hold a token.
          return error instanceof SyntaxError ? null : { error: messageOf(error) };
        });
      const { data } = GRANTED.safeParse(answer);
      if (data)
        return {
          accessToken: data.access_token,
          lifeSeconds: data.expires_in,
          refreshToken: data.refresh_token,
        };
      const reason = REFUSED.safeParse(answer).data?.error ?? 'Its answer is not JSON with an access_token';
      throw refusal(settings, new URL(client.tokenEndpoint), reason);
    },
  };
}

function fetchBy(post: Post): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, init);
    const { status, body } = await post({
      url: new URL(request.url),
      headers: Object.fromEntries(request.headers),
      body: await request.text(),
    });
    // Whatever it is labelled as, it is read as JSON if it can be.
    const type = /^\s*\{/.test(body.toString()) ? 'application/json' : 'text/plain';
    return new Response(body.toString() || null, { status, headers: { 'content-type': type } });
  };
}

function refusal({ refreshToken = '' }: Settings, { host }: URL, reason: string): Error {
  const [secret] = secretNamesIn(refreshToken);
  const advice =
    secret && /invalid_grant|refresh.token/i.test(reason)
      ? `Get a new refresh token, and store it with \`pawl secrets set ${secret}\`.`
      : "Check the tool's http.auth and its secrets. Some services want clientAuth: body.";
  // Cut short, it might end in a part of a secret, which no mask would know.
  const said = reason.length > MAX_REASON_LENGTH ? '' : `: ${reason.replace(/\.$/, '')}`;
  return callError('AUTH_FAILED', `${host} gave no token${said}. ${advice}`);
}
