import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { certificateAuthority } from './certificates.js';

/** The first byte of a TLS handshake, with which no HTTP request begins. */
const HANDSHAKE = 0x16;

/** Takes the TLS off those of a guest's connections that have it, on whichever port they came. */
export class GuestTls {
  /** `serve` gets the connection itself, or a `TLSSocket` over it. */
  constructor(private readonly serve: (socket: Duplex) => void) {}

  accept(socket: Duplex): void {
    socket.on('error', () => socket.destroy());
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] === HANDSHAKE) return this.shakeHands(socket);
      this.serve(socket);
      socket.resume();
    });
  }

  private shakeHands(socket: Duplex & Partial<Pick<Socket, 'remotePort' | 'localPort'>>): void {
    const authority = certificateAuthority();
    const secure = new TLSSocket(socket, {
      isServer: true,
      // For a client that names no host, as one does that connects to an address.
      secureContext: authority.contextFor('localhost'),
      SNICallback: (host, done) => done(null, authority.contextFor(host)),
      ALPNProtocols: ['http/1.1'],
    });
    // Node finds them by itself only on a real socket, which a connection through a channel is not.
    Object.defineProperties(secure, {
      remotePort: { value: socket.remotePort },
      localPort: { value: socket.localPort },
    });
    secure.on('error', () => secure.destroy()).once('secure', () => this.serve(secure));
  }
}
