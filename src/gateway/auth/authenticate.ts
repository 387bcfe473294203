import { readAll } from '../../platform/http/index.js';
import { unlessAborted } from '../../platform/index.js';
import type { HttpAuth } from '../../projects/index.js';
import { callError } from '../call.js';
import type { Exchange } from '../exchange.js';
import type { ToolPermit } from '../policy/permit.js';
import type { Credentials } from '../secrets/credentials.js';
import { newestFor, recordNameOf } from '../secrets/token-record.js';
import { signForAws } from './aws-signature.js';
import { gitHubAppIssuer } from './github-app.js';
import type { TokenNeed } from './issuer.js';
import { oauth2Issuer } from './oauth2.js';
import { usableIn } from './tokens.js';

type Open = Exchange['http']['open'];
type Request = Parameters<Open>[0];

/** The exchange, with the tool's `http.auth` put on each request once that is complete. */
export function authenticated(permit: ToolPermit, exchange: Exchange): Exchange {
  const { tool, name, operation } = permit;
  if (tool.type !== 'http' || !tool.http.auth) return exchange;
  const { auth, baseUrl } = tool.http;
  const { http, credentials } = exchange;
  const open: Open = async (request) => {
    if (auth.type === 'basic') return http.open(authorized(request, `Basic ${basicOf(auth, credentials)}`));
    if (auth.type === 'awsSigV4') return http.open(await signForAws(auth, request, credentials));
    const issuer =
      auth.type === 'oauth2'
        ? oauth2Issuer(auth, credentials)
        : gitHubAppIssuer(auth, credentials.url(baseUrl), credentials);
    const need = { record: recordNameOf(name.tool, tool) ?? '', issuer };
    return openWithToken(request, need, operation.idempotent, exchange);
  };
  return { ...exchange, http: { ...http, open } };
}

/** A token may be revoked before its time. Then the next call gets another, and so does this one if it may be repeated. */
async function openWithToken(
  request: Request,
  need: TokenNeed,
  idempotent: boolean,
  exchange: Exchange,
): ReturnType<Open> {
  const openWith = (token: string): ReturnType<Open> =>
    exchange.http.open(authorized(request, `Bearer ${token}`));
  const stored = usableIn(exchange.credentials.tokensIn(need.record), need);
  const response = await openWith(stored ?? (await renew(need, exchange)));
  if (response.status !== 401 || stored === undefined) return response;
  const renewal = { ...need, refused: stored };
  if (!idempotent) {
    // The answer is in hand, and no failure here may take its place.
    await renew(renewal, exchange).catch(() => undefined);
    return response;
  }
  await readAll(response.body);
  const token = await renew(renewal, exchange);
  await exchange.confirm();
  return openWith(token);
}

async function renew(need: TokenNeed, exchange: Exchange): Promise<string> {
  const renewal = unlessAborted(exchange.signal, exchange.renewToken(need));
  const record = await (exchange.offTheClock?.(renewal) ?? renewal);
  exchange.credentials.learnTokens(need.record, record);
  return newestFor(record, need.issuer.purpose)?.value ?? '';
}

function authorized(request: Request, authorization: string): Request {
  return { ...request, headers: { ...request.headers, authorization } };
}

function basicOf(
  { username, password = '' }: Extract<HttpAuth, { type: 'basic' }>,
  credentials: Credentials,
): string {
  const user = credentials.text(username);
  if (user.includes(':'))
    throw callError('SECRET_INVALID', 'The username of basic auth cannot hold a colon.');
  const encoded = Buffer.from(`${user}:${credentials.text(password)}`).toString('base64');
  credentials.hide(encoded);
  return encoded;
}
