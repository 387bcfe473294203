import { once } from 'node:events';
import { request as forward, type IncomingMessage } from 'node:http';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { CertificateAuthority } from '../../src/gateway/guest/certificates.js';
import { leftovers } from './leftovers.js';

/** Ends TLS on loopback, and gives each request and each WebSocket to the next of `upstreams`, as a load balancer does. */
export async function startHttpsProxy(upstreams: string[]) {
  let turn = 0;
  const served = new Set<string>();
  const pass = ({ url, method, headers }: IncomingMessage) => {
    const upstream = upstreams[turn++ % upstreams.length]!;
    if (url === '/graphql') served.add(upstream);
    // As nginx does unless it is told otherwise, it names the upstream in `Host`.
    return forward(upstream + url, {
      method,
      headers: { ...headers, host: new URL(upstream).host },
      agent: false,
    });
  };
  const server = createServer(new CertificateAuthority().credentialsFor('localhost'), (request, response) => {
    const onward = pass(request).on('error', () => response.writeHead(502).end('Bad gateway'));
    onward.on('response', (answer) =>
      pipeline(answer, response.writeHead(answer.statusCode!, answer.headers), () => {}),
    );
    request.pipe(onward);
  });
  server.on('upgrade', (request, client: Socket) => {
    const onward = pass(request).on('error', () => client.destroy());
    onward.end().on('upgrade', ({ headers }, upstream) => {
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
      pipeline(client, upstream, client, () => {});
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  leftovers.test.push(async () => server.close().closeAllConnections());
  return { url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`, served };
}
