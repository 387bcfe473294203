import type { JsonObject } from '../../platform/pure.js';
import { listOf, objectOf, textIn, type Description, type Endpoint } from './description.js';

/** The part of a tool's `http` that signs it in. */
export interface SignIn {
  query?: string;
  headers?: Record<string, string>;
  auth?: JsonObject;
}

export const bearerOf = (prefix: string): SignIn => ({
  headers: { Authorization: `Bearer env:${prefix}_TOKEN` },
});

/** By the first way of signing in that all of the endpoints take, or else the first that any does. */
export function signInOf(
  description: Description,
  endpoints: Endpoint[],
  prefix: string,
  baseUrl: string,
): SignIn | undefined {
  const { security, components } = description.root;
  const schemes = objectOf(objectOf(components).securitySchemes);
  const choices = endpoints
    .map(({ spec }) =>
      listOf(spec.security ?? security)
        .map(objectOf)
        .filter((each) => keyOf(each) !== ''),
    )
    .filter((each) => each.length > 0);
  const all = choices.flat();
  const common = all.filter((way) =>
    choices.every((each) => each.some((other) => keyOf(other) === keyOf(way))),
  );
  for (const way of [...common, ...all]) {
    const names = Object.keys(way);
    const parts = names.map((name) => {
      const scopes = all.flatMap((each) => listOf(each[name]).map(textIn));
      const own = names.length > 1 ? `${prefix}_${secretNameOf(name)}` : prefix;
      return schemeOf(description.resolve(schemes[name]), own, [...new Set(scopes)], baseUrl);
    });
    if (!parts.every((part) => part !== undefined)) continue;
    return {
      query: parts.flatMap(({ query }) => query ?? []).join('&'),
      headers: Object.fromEntries(parts.flatMap(({ headers = {} }) => Object.entries(headers))),
      auth: parts.find(({ auth }) => auth)?.auth,
    };
  }
  return undefined;
}

const keyOf = (way: JsonObject): string => Object.keys(way).sort().join();

export const secretNameOf = (name: string): string =>
  name.toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');

function schemeOf(scheme: JsonObject, prefix: string, scopes: string[], baseUrl: string): SignIn | undefined {
  const kind = `${textIn(scheme.type)} ${textIn(scheme.scheme ?? scheme.in)}`.toLowerCase().trim();
  const name = textIn(scheme.name);
  if (kind === 'http bearer') return bearerOf(prefix);
  if (kind === 'http basic')
    return {
      auth: { type: 'basic', username: `env:${prefix}_USERNAME`, password: `env:${prefix}_PASSWORD` },
    };
  if (kind === 'apikey header') return { headers: { [name]: `env:${prefix}_API_KEY` } };
  if (kind === 'apikey query') return { query: `${encodeURIComponent(name)}=env:${prefix}_API_KEY` };
  if (kind === 'apikey cookie') return { headers: { Cookie: `${name}=env:${prefix}_API_KEY` } };
  if (scheme.type !== 'oauth2') return undefined;
  const { clientCredentials, authorizationCode } = objectOf(scheme.flows);
  const { tokenUrl, refreshUrl } = objectOf(clientCredentials ?? authorizationCode);
  const url = textIn(clientCredentials ? tokenUrl : (refreshUrl ?? tokenUrl));
  if (!url || !URL.canParse(url, baseUrl)) return undefined;
  return {
    auth: {
      type: 'oauth2',
      tokenUrl: new URL(url, baseUrl).href,
      clientId: `env:${prefix}_CLIENT_ID`,
      clientSecret: `env:${prefix}_CLIENT_SECRET`,
      ...(clientCredentials
        ? scopes.length > 0 && { scopes }
        : { refreshToken: `env:${prefix}_REFRESH_TOKEN` }),
    },
  };
}
