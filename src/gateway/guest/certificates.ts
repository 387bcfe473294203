import {
  createHash,
  generateKeyPairSync,
  randomBytes,
  sign,
  X509Certificate,
  type KeyObject,
} from 'node:crypto';
import { createSecureContext, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import * as der from './der.js';

const ECDSA_WITH_SHA256 = der.sequence(der.objectId('1.2.840.10045.4.3.2'));
const VERSION_3 = der.tagged(0xa0, der.integer(Buffer.of(2)));
/** The keys end with this process, and no guest's clock should matter. */
const ALWAYS = der.sequence(der.time('000101000000Z'), der.time('99991231235959Z'));
const ISSUER = nameOf('Pawl sandbox authority');
const [SIGNS_CERTIFICATES, SIGNS_HANDSHAKES] = [der.bits(Buffer.of(0x04), 2), der.bits(Buffer.of(0x80), 7)];
const LOOPBACK = der.tagged(0x87, Buffer.of(127, 0, 0, 1));

/** Vouches for the gateway under any name, to this process's sandboxes alone. Its key is never written anywhere. */
export class CertificateAuthority {
  private readonly own = newKeys();
  private readonly gateway = newKeys();
  private readonly contexts = new LRUCache<string, SecureContext>({
    max: 500,
    memoMethod: (host) => createSecureContext(this.credentialsFor(host)),
  });

  /** As PEM. It has all that Python's strict checks ask for. */
  readonly certificate = this.issue(ISSUER, this.own.publicKey, [
    extension('2.5.29.19', der.sequence(der.TRUE), 'critical'),
    extension('2.5.29.15', SIGNS_CERTIFICATES, 'critical'),
  ]);

  contextFor(host: string): SecureContext {
    return this.contexts.memo(host.toLowerCase().replace(/\.$/, ''));
  }

  credentialsFor(host: string): { cert: string; key: string } {
    const cert = this.issue(nameOf('Pawl gateway'), this.gateway.publicKey, [
      extension('2.5.29.19', der.sequence(), 'critical'),
      extension('2.5.29.15', SIGNS_HANDSHAKES, 'critical'),
      extension('2.5.29.37', der.sequence(der.objectId('1.3.6.1.5.5.7.3.1'))),
      extension('2.5.29.17', der.sequence(der.tagged(0x82, Buffer.from(host)), LOOPBACK)),
    ]);
    return { cert, key: this.gateway.privateKey.export({ type: 'pkcs8', format: 'pem' }).toString() };
  }

  private issue(subject: Buffer, key: KeyObject, extensions: Buffer[]): string {
    const serial = der.integer(Buffer.concat([Buffer.of(1), randomBytes(15)]));
    const keyIds = [
      extension('2.5.29.14', der.octets(idOf(key))),
      extension('2.5.29.35', der.sequence(der.tagged(0x80, idOf(this.own.publicKey)))),
    ];
    const claims = der.sequence(
      ...[VERSION_3, serial, ECDSA_WITH_SHA256, ISSUER, ALWAYS, subject, publicPart(key)],
      der.tagged(0xa3, der.sequence(...extensions, ...keyIds)),
    );
    const signature = der.bits(sign('sha256', claims, this.own.privateKey));
    return new X509Certificate(der.sequence(claims, ECDSA_WITH_SHA256, signature)).toString();
  }
}

let shared: CertificateAuthority | undefined;

/** One for the process, since a warm sandbox is made before any run has claimed it. */
export const certificateAuthority = (): CertificateAuthority => (shared ??= new CertificateAuthority());

function newKeys(): { publicKey: KeyObject; privateKey: KeyObject } {
  return generateKeyPairSync('ec', { namedCurve: 'P-256' });
}

function nameOf(commonName: string): Buffer {
  return der.sequence(der.set(der.sequence(der.objectId('2.5.4.3'), der.text(commonName))));
}

function extension(id: string, value: Buffer, critical?: 'critical'): Buffer {
  return der.sequence(der.objectId(id), ...(critical ? [der.TRUE] : []), der.octets(value));
}

const publicPart = (key: KeyObject): Buffer => key.export({ type: 'spki', format: 'der' });
const idOf = (key: KeyObject): Buffer =>
  createHash('sha256').update(publicPart(key)).digest().subarray(0, 20);
