import type { Socket } from 'node:net';
import ipaddr from 'ipaddr.js';
import { Client } from 'undici';
import { DomainError } from '../errors.js';
import { readEntry, type Destination } from './egress.js';
import type { HttpSettings } from './http.settings.js';

const TUNNEL_TIMEOUT_MS = 10_000;

/** The proxies through which the operator sends the server's own requests. */
export class Proxies {
  private readonly byProtocol: Record<string, URL | undefined>;
  private readonly exceptions: ((destination: Destination) => boolean)[];

  constructor(settings: Partial<HttpSettings>) {
    this.byProtocol = {
      'https:': readProxy('HTTPS_PROXY', settings.httpsProxy ?? settings.lowerHttpsProxy),
      'http:': readProxy('HTTP_PROXY', settings.httpProxy ?? settings.lowerHttpProxy),
    };
    this.exceptions = (settings.noProxy ?? settings.lowerNoProxy ?? '')
      .split(/[\s,]+/)
      .flatMap(readException);
  }

  /** Undefined for a direct connection. This machine's loopback is not that of a proxy elsewhere. */
  find(protocol: string, host: string, port: number): URL | undefined {
    const proxy = this.byProtocol[protocol];
    if (!proxy || (isLoopback(host) && !isLoopback(proxy.hostname))) return undefined;
    return this.exceptions.some((covers) => covers({ host, port })) ? undefined : proxy;
  }
}

/** A connection to `host:port` through the proxy. Its errors never hold the proxy's password. */
export async function tunnel(proxy: URL, authority: string): Promise<Socket> {
  const account = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
  const login = proxy.username && {
    'proxy-authorization': `Basic ${Buffer.from(account).toString('base64')}`,
  };
  const client = new Client(proxy.origin, { headersTimeout: TUNNEL_TIMEOUT_MS });
  try {
    const request = { origin: proxy.origin, path: authority, headers: { host: authority, ...login } };
    const { statusCode, socket } = await client.connect(request);
    if (statusCode === 200) return socket as Socket;
    socket.on('error', () => undefined).destroy();
    throw new Error(`it answered ${statusCode}`);
  } finally {
    await client.destroy();
  }
}

function readProxy(name: string, text?: string): URL | undefined {
  if (!text) return undefined;
  const url = URL.parse(text.includes('://') ? text : `http://${text}`);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new DomainError(
    'BAD_SETTING',
    `${name} must be an http or https URL, such as http://proxy.internal:3128.`,
  );
}

/** A name covers its subdomains too. The list is shared with other programs, so what only they can read is passed over. */
function readException(entry: string): ((destination: Destination) => boolean)[] {
  const name = entry.replace(/^\*?\./, '');
  return [name, `*.${name}`].flatMap((pattern) => readEntry(pattern) ?? []);
}

function isLoopback(host: string): boolean {
  const address = host.replace(/^\[|]$/g, '');
  return ipaddr.isValid(address) ? ipaddr.process(address).range() === 'loopback' : host === 'localhost';
}
