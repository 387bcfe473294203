import { Socket as Datagrams } from 'node:dgram';
import { EventEmitter } from 'node:events';
import type { Server, Socket } from 'node:net';
import type { Network } from '../network.js';
import { GUEST } from '../sandbox.js';
import { ANY_HOST, answerQuery } from './names.js';

/** A socket that a launcher opens in its sandbox's own network, and hands to the server. */
export type Address = [protocol: 'tcp' | 'udp', host: string, port: number];
export type Listener = Server | Datagrams;

const GATEWAY = new URL(GUEST.origin);

export function addressesOf(network?: Network): Address[] {
  const on = (host: string, ports: number[]): Address[] =>
    [...new Set(ports)].map((port) => ['tcp', host, port]);
  const local = on(GATEWAY.hostname, [Number(GATEWAY.port), ...(network?.localPorts ?? [])]);
  return network ? [...local, ...on(ANY_HOST, network.ports), ['udp', ANY_HOST, 53]] : local;
}

/** All of one sandbox's ways out, as one source of connections. */
export class Listeners extends EventEmitter<{ connection: [Socket] }> {
  private readonly open: Listener[] = [];
  private added = 0;

  constructor(private readonly expected: number) {
    super();
  }

  get isComplete(): boolean {
    return this.added === this.expected;
  }

  add(listener: Listener): void {
    this.added++;
    this.open.push(listener);
    if (listener instanceof Datagrams) serveNames(listener);
    else listener.on('connection', (socket) => this.emit('connection', socket.setNoDelay()));
  }

  close(): void {
    for (const listener of this.open.splice(0)) listener.close();
  }
}

/** The socket lies in the sandbox's network, so an answer can go nowhere else. */
function serveNames(socket: Datagrams): void {
  socket
    .on('error', () => undefined)
    .on('message', (query, { port, address }) => {
      const answer = answerQuery(query);
      if (answer && port > 0) socket.send(answer, port, address);
    });
}
