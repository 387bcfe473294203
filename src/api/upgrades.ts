import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';

type Listener = (request: IncomingMessage, socket: Socket, rest: Buffer) => void;

/**
 * Answers in HTTP/1.1 when a request offers any protocol but WebSocket, as Java's client and `curl --http2` offer
 * `h2c`. Node would hand every such request to the WebSockets' listeners, with its body unread.
 */
@Injectable()
export class Upgrades implements OnApplicationBootstrap {
  constructor(private readonly host: HttpAdapterHost) {}

  onApplicationBootstrap(): void {
    const { server } = this.host.httpAdapter.getInstance<FastifyInstance>();
    const forWebSockets = server.listeners('upgrade') as Listener[];
    const route: Listener = (request, socket, rest) => {
      if (request.headers.upgrade?.toLowerCase() === 'websocket')
        return forWebSockets.forEach((listener) => listener(request, socket, rest));
      socket.unshift(Buffer.concat([headWithoutOffer(request), rest]));
      server.emit('connection', socket);
    };
    server.removeAllListeners('upgrade').on('upgrade', route);
  }
}

/** The connection ends with its answer, since the server would set it up anew for each later offer. */
function headWithoutOffer({ method, url, httpVersion, headersDistinct }: IncomingMessage): Buffer {
  const fields = Object.entries({ ...headersDistinct, upgrade: [], connection: ['close'] }).flatMap(
    ([name, values = []]) => values.map((value) => `${name}: ${value}\r\n`),
  );
  return Buffer.from(`${method} ${url} HTTP/${httpVersion}\r\n${fields.join('')}\r\n`, 'latin1');
}
