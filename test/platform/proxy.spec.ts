import { once } from 'node:events';
import { connect, type AddressInfo } from 'node:net';
import { createServer } from 'node:tls';
import { HttpClient } from '../../src/platform/http/index.js';
import { Proxies } from '../../src/platform/http/proxy.js';
import { CertificateAuthority } from '../../src/gateway/guest/certificates.js';
import { useHttpServer } from '../support/http.js';

const service = useHttpServer((request, response) => response.end(request.headers.host));
const proxy = useHttpServer((_, response) => response.writeHead(405).end());
let tunnels: string[] = [];

/** Whatever host it is asked for, it connects to that port on loopback. */
proxy.server.on('connect', (request, socket) => {
  tunnels.push(request.url!);
  if (request.headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`)
    return void socket.end('HTTP/1.1 407 Who\r\n\r\n');
  const far = connect(Number(request.url!.split(':').at(-1)), '127.0.0.1', () =>
    socket.write('HTTP/1.1 200 OK\r\n\r\n'),
  );
  for (const each of [far, socket]) each.on('error', () => undefined);
  socket.pipe(far).pipe(socket);
});
beforeEach(() => void (tunnels = []));

async function get(url: string, settings: object) {
  const through = `http://me:p%40ss@127.0.0.1:${proxy.port}`;
  const client = new HttpClient({ httpProxy: through, httpsProxy: through, ...settings }, {
    isHeld: true,
  } as any);
  const request = { method: 'GET', url: new URL(url), signal: AbortSignal.timeout(20_000), maxBytes: 1000 };
  try {
    return (await client.send(request)).body.toString();
  } finally {
    await client.onApplicationShutdown();
  }
}

it('gives the proxy the address that was checked, and the service its own name', async () => {
  expect(await get(`http://localhost:${service.port}`, { egressAllow: '127.0.0.1' })).toBe(
    `localhost:${service.port}`,
  );
  expect(tunnels).toEqual([`127.0.0.1:${service.port}`]);
});

it('leaves a name that the operator lists for the proxy to look up', async () => {
  expect(await get(`http://localhost:${service.port}`, { egressAllow: 'localhost' })).toBe(
    `localhost:${service.port}`,
  );
  expect(tunnels).toEqual([`localhost:${service.port}`]);
});

it.each(['localhost', '127.0.0.1'])('asks it for no private address, such as %s', async (host) => {
  await expect(get(`http://${host}:${service.port}`, {})).rejects.toMatchObject({ code: 'EGRESS_DENIED' });
  expect(tunnels).toEqual([]);
});

it("checks the service's certificate through the tunnel", async () => {
  const names: string[] = [];
  const authority = new CertificateAuthority();
  const server = createServer({
    SNICallback: (name, done) => (names.push(name), done(null, authority.contextFor(name))),
  });
  onTestFinished(() => void server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await expect(get(`https://localhost:${port}`, { egressAllow: '127.0.0.1' })).rejects.toThrow(
    'UNABLE_TO_VERIFY',
  );
  expect([tunnels, names]).toEqual([[`127.0.0.1:${port}`], ['localhost']]);
});

it('says that the proxy refused, without its password', async () => {
  const settings = { egressAllow: '127.0.0.1', httpProxy: `me:wrong@127.0.0.1:${proxy.port}` };
  await expect(get(service.url, settings)).rejects.toMatchObject({
    code: 'UNREACHABLE',
    message: `Cannot connect to 127.0.0.1:${service.port} through the proxy 127.0.0.1:${proxy.port} (it answered 407).`,
  });
});

it.each([
  ['example.com', 443, false],
  ['api.example.com', 443, false],
  ['notexample.com', 443, true],
  ['a.corp', 443, false],
  ['10.1.2.3', 443, false],
  ['crm.test', 8443, false],
  ['crm.test', 443, true],
  ['localhost', 443, false],
])('reads NO_PROXY for %s:%i', (host, port, isProxied) => {
  const lowerNoProxy = 'example.com, .corp,10.0.0.0/8,crm.test:8443,<local>';
  const proxies = new Proxies({ lowerHttpsProxy: 'proxy.test:3128', lowerNoProxy });
  expect(proxies.find('https:', host, port) !== undefined).toBe(isProxied);
  expect(proxies.find('http:', host, port)).toBeUndefined();
});
