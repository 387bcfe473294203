import { createPrivateKey } from 'node:crypto';
import { z } from 'zod';
import { canonicalJson, sha256 } from '../../platform/index.js';
import type { HttpAuth } from '../../projects/index.js';
import { callError, parseJson } from '../call.js';
import type { Credentials } from '../secrets/credentials.js';
import { Masker } from '../secrets/masker.js';
import type { Issuer } from './issuer.js';

type Settings = Extract<HttpAuth, { type: 'githubApp' }>;

const GRANTED = z.object({ token: z.string().regex(/^[!-~]+$/), expires_at: z.coerce.date() });
const REFUSED = z.object({ message: z.string().max(2000) });

/** Gives an installation's tokens, from the API that the tool's base URL is a part of. */
export function gitHubAppIssuer(settings: Settings, baseUrl: URL, credentials: Credentials): Issuer {
  const [id = '', installation = '', key = ''] = [
    settings.appId,
    settings.installationId,
    settings.privateKey,
  ].map((template) => credentials.text(template).trim());
  // GitHub Enterprise Server has its REST API below /api/v3, beside /api/graphql and /api/uploads.
  const root = /^\/api(\/|$)/.test(baseUrl.pathname) ? '/api/v3' : '';
  const origin = baseUrl.origin.replace('://uploads.', '://api.');
  const url = new URL(`${root}/app/installations/${encodeURIComponent(installation)}/access_tokens`, origin);
  const body = canonicalJson({ repositories: settings.repositories, permissions: settings.permissions });
  return {
    purpose: sha256(canonicalJson([url.href, id, key, body])),
    async issue(post) {
      const { default: signJwt } = await import('universal-github-app-jwt');
      const { token: jwt } = await signJwt({
        id: /^\d+$/.test(id) ? Number(id) : id,
        privateKey: rsaKeyOf(key),
      });
      const headers = {
        authorization: `Bearer ${jwt}`,
        accept: 'application/vnd.github+json',
        'content-type': 'application/json',
      };
      const answer = await post({ url, headers, body });
      const json = parseJson(answer.body.toString());
      const { data } = GRANTED.safeParse(json);
      if (data)
        return { accessToken: data.token, lifeSeconds: (data.expires_at.getTime() - Date.now()) / 1000 };
      const reason = new Masker([jwt]).text(
        REFUSED.safeParse(json).data?.message ?? `status ${answer.status}`,
      );
      throw callError(
        'AUTH_FAILED',
        `${url.host} gave the app no token: ${reason.replace(/\.$/, '')}. Check appId, installationId and the key.`,
      );
    },
  };
}

/** In PKCS #8. GitHub gives out PKCS #1, and a key that has been in an .env file has `\n` for its line breaks. */
function rsaKeyOf(pem: string): string {
  try {
    const key = createPrivateKey(pem.replaceAll('\\n', '\n'));
    if (key.asymmetricKeyType === 'rsa') return key.export({ type: 'pkcs8', format: 'pem' }).toString();
  } catch {
    // What is wrong with it makes no difference to the remedy.
  }
  throw callError(
    'SECRET_INVALID',
    "The app's privateKey is not an RSA key in PEM. Store the whole .pem file.",
  );
}
