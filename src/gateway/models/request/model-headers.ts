import type { HttpHeaders } from '../../../platform/http/index.js';
import { kindOfHeader, type Provider, type RemoteProvider } from '../../../projects/index.js';
import { pick, type ModelRequest } from '../../call.js';

/** What the vendors' SDKs send beyond the usual. None of them changes who pays, or where the request goes. */
const OF_THE_VENDORS =
  /^(anthropic-(beta|dangerous-direct-browser-access)|openai-beta|x-server-timeout|http-referer|x-(openrouter-)?title)$/;

/** Those of an agent's headers that say something to a vendor. Each of them is either sent, or refuses the call. */
export function meaningfulHeaders(headers: HttpHeaders): HttpHeaders {
  const isMeant = (name: string): boolean => !['dropped', 'telemetry'].includes(kindOfHeader(name));
  return pick(headers, Object.keys(headers).filter(isMeant));
}

/** A header that the provider sets itself is no reason to refuse: the provider's wins. */
export function refusedHeaders(provider: Provider, headers: HttpHeaders = {}): string[] {
  if (provider.type === 'mock') return [];
  const known = [
    ...(provider.passHeaders ?? []),
    ...Object.keys(provider.headers ?? {}).map((name) => name.toLowerCase()),
  ];
  return Object.keys(headers).filter(
    (name) => kindOfHeader(name) !== 'passed' && !OF_THE_VENDORS.test(name) && !known.includes(name),
  );
}

/** For a request that is permitted. */
export function passedHeaders(
  { passHeaders = [] }: RemoteProvider,
  { headers, written }: ModelRequest,
): HttpHeaders {
  return { ...pick(written?.headers ?? {}, passHeaders), ...headers };
}
