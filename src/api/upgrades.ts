import type { IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

const LINGER_MS = 5000;

type Listener = (request: IncomingMessage, socket: Duplex, rest: Buffer) => void;

const isForWebSocket = ({ headers }: IncomingMessage): boolean =>
  headers.upgrade?.toLowerCase() === 'websocket';

/**
 * Answers in HTTP/1.1 when a request offers any protocol but WebSocket, as Java's client and `curl --http2` offer
 * `h2c`. Node would hand every such request to the WebSockets' listeners, with its body unread.
 */
@Injectable()
export class Upgrades implements OnApplicationBootstrap {
  constructor(private readonly host: HttpAdapterHost) {}

  onApplicationBootstrap(): void {
    const { server } = this.host.httpAdapter.getInstance<FastifyInstance>();
    server.on('connection', (socket) => (socket.destroySoon = () => linger(socket)));
    // Each stays a listener of its own, since Nest's ends an upgrade at another path if it finds itself alone.
    for (const listener of server.listeners('upgrade') as Listener[])
      server.off('upgrade', listener).on('upgrade', (request, socket, rest) => {
        if (isForWebSocket(request)) listener(request, socket, rest);
      });
    server.on('upgrade', (request, socket, rest) => {
      if (isForWebSocket(request)) return;
      socket.unshift(Buffer.concat([headWithoutOffer(request), rest]));
      server.emit('connection', socket);
    });
  }
}

/** Closing with a refused body unread would reset the connection, and the client could lose its answer. */
function linger(socket: Duplex): void {
  socket.end();
  setTimeout(() => socket.destroy(), LINGER_MS).unref();
}

/** The connection ends with its answer, since the server would set it up anew for each later offer. */
function headWithoutOffer({ method, url, httpVersion, headersDistinct }: IncomingMessage): Buffer {
  const fields = Object.entries({ ...headersDistinct, upgrade: [], connection: ['close'] }).flatMap(
    ([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`),
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${fields.join('')}\r\n`, 'latin1');
}
