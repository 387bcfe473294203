import type { Network } from '../network.js';
import { GUEST } from '../sandbox.js';
import { ANY_HOST } from './names.js';

/** A socket that is opened in a guest's own network. One for UDP answers its queries for names. */
export type Address = [protocol: 'tcp' | 'udp', host: string, port: number];

const GATEWAY = new URL(GUEST.origin);

export function addressesOf(network?: Network): Address[] {
  const on = (host: string, ports: number[]): Address[] =>
    [...new Set(ports)].map((port) => ['tcp', host, port]);
  const local = on(GATEWAY.hostname, [Number(GATEWAY.port), ...(network?.localPorts ?? [])]);
  return network ? [...local, ...on(ANY_HOST, network.ports), ['udp', ANY_HOST, 53]] : local;
}
