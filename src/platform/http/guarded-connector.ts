import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { buildConnector } from 'undici';
import { messageOf } from '../errors.js';
import type { Lease } from '../queue/lease.js';
import type { EgressRule } from './egress.js';
import { HttpError } from './http-error.js';
import { tunnel, type Proxies } from './proxy.js';

const LEASE_WAIT_MS = 10_000;

type Target = buildConnector.Options;

/** Connects only to addresses that it has just checked, so a name that changes its address gains nothing. */
export function guardedConnector(
  rule: EgressRule,
  lease: Lease,
  proxies?: Proxies,
): buildConnector.connector {
  return (target, done) => {
    const host = target.hostname;
    const port = Number(target.port) || (target.protocol === 'https:' ? 443 : 80);
    const proxy = proxies?.find(target.protocol, host, port);
    const connecting = proxy
      ? connectThrough(proxy, target, port, rule)
      : connectDirectly(target, port, rule);
    connecting.then(
      (socket) => (lease.isHeld ? done(null, socket) : holdBack(socket, lease, done)),
      (error: unknown) => {
        const how = `${host}:${port}${proxy ? ` through the proxy ${proxy.host}` : ''} (${causeOf(error)})`;
        done(
          error instanceof HttpError ? error : new HttpError('UNREACHABLE', `Cannot connect to ${how}.`),
          null,
        );
      },
    );
  };
}

async function connectDirectly(target: Target, port: number, rule: EgressRule): Promise<Socket> {
  // Node does not look up an address that is written as one.
  if (isIP(target.hostname)) await permittedAddresses(target.hostname, port, rule);
  const lookUpPermitted: LookupFunction = (host, { hints }, found) =>
    void permittedAddresses(host, port, rule, hints).then(
      (addresses) => found(null, addresses),
      (error: Error) => found(error, []),
    );
  return connect(target, { lookup: lookUpPermitted, autoSelectFamily: true });
}

/** The proxy is given a checked address, since it might find another for the name. A name that the operator lists needs no check. */
async function connectThrough(proxy: URL, target: Target, port: number, rule: EgressRule): Promise<Socket> {
  const host = target.hostname;
  const places = rule.permits({ host, port })
    ? [host]
    : (await permittedAddresses(host, port, rule))
        .sort((a, b) => a.family - b.family)
        .map(({ address }) => address);
  const through = (index: number): Promise<Socket> =>
    tunnel(proxy, withPort(places[index]!, port)).catch((error: unknown) => {
      if (index > 0 || places.length === 1) throw error;
      return through(1);
    });
  const httpSocket = await through(0);
  return target.protocol === 'https:' ? connect({ ...target, httpSocket }, {}) : httpSocket;
}

async function permittedAddresses(
  host: string,
  port: number,
  rule: EgressRule,
  hints?: number,
): Promise<LookupAddress[]> {
  const addresses = await lookup(host, { hints, all: true });
  const permitted = addresses.filter(({ address }) => rule.permits({ host, address, port }));
  if (permitted.length > 0) return permitted;
  throw new HttpError(
    'EGRESS_DENIED',
    `${host} is not a public address. To reach it, the operator adds ${withPort(host, port)} to PAWL_EGRESS_ALLOW.`,
  );
}

function connect(target: Target, options: buildConnector.BuildOptions): Promise<Socket> {
  return new Promise((resolve, reject) =>
    buildConnector(options)(target, (error, socket) => (error ? reject(error) : resolve(socket))),
  );
}

const withPort = (host: string, port: number): string => `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
const causeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? messageOf(error);

/** The worker was frozen while it connected. The request leaves as soon as it has the socket. */
function holdBack(socket: Socket, lease: Lease, done: buildConnector.Callback): void {
  const giveUp = (): void => {
    socket.destroy();
    done(new HttpError('UNREACHABLE', 'The worker was held up while it connected.'), null);
  };
  socket.on('error', () => undefined);
  lease
    .whenHeld(AbortSignal.timeout(LEASE_WAIT_MS))
    .then(() => (socket.destroyed ? giveUp() : done(null, socket)), giveUp);
}
