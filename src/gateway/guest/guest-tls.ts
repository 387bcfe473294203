import type { Duplex } from 'node:stream';
import { createServer, type Server } from 'node:tls';
import { certificateAuthority } from './certificates.js';

/** The first byte of a TLS handshake, with which no HTTP request begins. */
const HANDSHAKE = 0x16;

/** Takes the TLS off those of a guest's connections that have it, on whichever port they came. */
export class GuestTls {
  private server?: Server;

  /** `serve` gets the connection itself, or a `TLSSocket` over it. */
  constructor(private readonly serve: (socket: Duplex) => void) {}

  accept(socket: Duplex): void {
    socket.on('error', () => socket.destroy());
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] === HANDSHAKE)
        return void (this.server ??= this.createServer()).emit('connection', socket);
      this.serve(socket);
      socket.resume();
    });
  }

  private createServer(): Server {
    const authority = certificateAuthority();
    return createServer(
      {
        // For a client that names no host, as one does that connects to an address.
        ...authority.credentialsFor('localhost'),
        SNICallback: (host, done) => done(null, authority.contextFor(host)),
        ALPNProtocols: ['http/1.1'],
      },
      this.serve,
    ).on('tlsClientError', (_, socket) => socket.destroy());
  }
}
