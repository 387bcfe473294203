// Fits HTTP clients to the gateway: each request says which one it is, and each TLS connection trusts the gateway.
import type { ClientRequest } from 'node:http';
import { builtin } from './channel.js';
import { ADDRESS, ORIGIN } from './gateway.js';
import { CERTIFICATE_FILE } from './layout.js';
import { currentScope } from './places.js';

const STRAND = 'pawl-strand';

interface FetchRequest {
  origin: string | URL;
  path: string;
  contentLength: number | null;
  addHeader(name: string, value: string): void;
}

interface Connecting {
  _tlsOptions?: { secureContext?: { context?: { addCACert?(pem: Buffer): void } } };
}

type Method = (this: never, ...args: never[]) => unknown;

/** Has `prepare` called ahead of a method. */
function before<Self>(
  prototype: Self & object,
  name: string,
  prepare: (self: Self, first: unknown) => void,
): void {
  const method = Reflect.get(prototype, name) as Method;
  Object.defineProperty(prototype, name, {
    writable: true,
    configurable: true,
    value(this: Self, ...args: unknown[]): unknown {
      prepare(this, args[0]);
      return Reflect.apply(method, this, args);
    },
  });
}

/** To load `node:http` or `node:tls` would slow every start, so what needs them waits for a connection. */
export function patchClients(): void {
  nameFetches();
  let namesRequests = false;
  before(builtin('node:net').Socket.prototype, 'connect', (socket, first) => {
    const [options] = [first].flat() as ({ ca?: unknown } | undefined)[];
    if (options === ADDRESS) return;
    if (options?.ca) trustGateway(socket as Connecting);
    if (!namesRequests) nameRequests();
    namesRequests = true;
  });
}

function nameFetches(): void {
  builtin('node:diagnostics_channel').subscribe('undici:request:create', (message) => {
    const { request } = message as { request: FetchRequest };
    const origin = String(request.origin);
    const target = (origin === ORIGIN ? '' : origin) + request.path;
    request.addHeader(STRAND, currentScope().nameRequest(target, request.contentLength));
  });
}

/** A request asks for its connection as it is made, so even the first has not been written yet. */
function nameRequests(): void {
  const name = (request: ClientRequest): void => {
    if (request.headersSent || request.hasHeader(STRAND)) return;
    const bytes = request.getHeader('content-length');
    request.setHeader(STRAND, currentScope().nameRequest(request.host + request.path, bytes));
  };
  for (const method of ['write', 'end', 'flushHeaders'])
    before(builtin('node:http').ClientRequest.prototype, method, name);
}

/** A client that names its own authorities trusts no others. Node has no public way to add one to a socket. */
function trustGateway(socket: Connecting): void {
  const { existsSync, readFileSync } = builtin('node:fs');
  if (existsSync(CERTIFICATE_FILE))
    socket._tlsOptions?.secureContext?.context?.addCACert?.(readFileSync(CERTIFICATE_FILE));
}
