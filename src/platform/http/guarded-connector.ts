import { lookup } from 'node:dns';
import { isIP, type LookupFunction, type Socket } from 'node:net';
import { buildConnector } from 'undici';
import type { Lease } from '../queue/lease.js';
import type { EgressRule } from './egress.js';
import { HttpError } from './http-error.js';

const LEASE_WAIT_MS = 10_000;

/** Connects only to addresses that it has just checked, so a name that changes its address gains nothing. */
export function guardedConnector(rule: EgressRule, lease: Lease): buildConnector.connector {
  return (target, done) => {
    const host = target.hostname;
    const port = Number(target.port) || (target.protocol === 'https:' ? 443 : 80);
    const permitted = ({ address }: { address: string }): boolean => rule.permits({ host, address, port });
    const refusal = (): HttpError =>
      new HttpError(
        'EGRESS_DENIED',
        `${host} is not a public address. To reach it, the operator adds ${isIP(host) === 6 ? `[${host}]` : host}:${port} to PAWL_EGRESS_ALLOW.`,
      );
    // Node does not look up an address that is written as one.
    if (isIP(host) && !permitted({ address: host })) return queueMicrotask(() => done(refusal(), null));

    const lookUpPermitted: LookupFunction = (name, options, found) =>
      lookup(name, { ...options, all: true }, (error, addresses) => {
        const usable = error ? [] : addresses.filter(permitted);
        found(error ?? (usable.length > 0 ? null : refusal()), usable);
      });
    buildConnector({ lookup: lookUpPermitted, autoSelectFamily: true })(target, (error, socket) => {
      if (!error) return lease.isHeld ? done(null, socket) : holdBack(socket, lease, done);
      const cause = (error as NodeJS.ErrnoException).code ?? error.message;
      done(
        error instanceof HttpError
          ? error
          : new HttpError('UNREACHABLE', `Cannot connect to ${host}:${port} (${cause}).`),
        null,
      );
    });
  };
}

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
