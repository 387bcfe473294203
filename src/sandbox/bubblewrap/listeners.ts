import { Socket as Datagrams } from 'node:dgram';
import { EventEmitter } from 'node:events';
import type { Server, Socket } from 'node:net';
import { serveNames } from '../channel/names.js';

export type Listener = Server | Datagrams;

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
