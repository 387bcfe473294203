import { brotliCompressSync, gzipSync } from 'node:zlib';
import { HttpClient } from '../../src/platform/http/index.js';
import { MIB } from '../../src/platform/index.js';
import { Lease } from '../../src/platform/queue/index.js';
import { useHttpServer } from '../support/http.js';
import { until } from '../support/until.js';

let requests = 0;
const server = useHttpServer((request, response) => {
  requests += 1;
  const compressed = (encoding: string, body: Buffer) =>
    response.writeHead(200, { 'content-encoding': encoding }).end(body);
  if (request.url === '/twice') compressed('gzip, br', brotliCompressSync(gzipSync('hello')));
  else if (request.url === '/large') compressed('gzip', gzipSync(Buffer.alloc(2 * MIB)));
  else if (request.url === '/unknown') compressed('zstd', Buffer.from('?'));
  else if (request.url === '/cut') request.socket.destroy();
  else response.writeHead(302, { location: '/twice' }).end();
});

async function get(egressAllow: string, url: string) {
  const client = new HttpClient({ egressAllow }, new Lease());
  const request = { method: 'GET', url: new URL(url), signal: new AbortController().signal, maxBytes: MIB };
  return client.send(request).finally(() => client.onApplicationShutdown());
}

it.each(['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]', '2130706433'])(
  'makes no connection to a loopback server named %s until it is listed',
  async (host) => {
    const before = requests;
    await expect(get('', `http://${host}:${server.port}/`)).rejects.toMatchObject({
      code: 'EGRESS_DENIED',
      mayHaveArrived: false,
    });
    expect(requests).toBe(before);
  },
);

it('reaches a listed host, and follows no redirect', async () => {
  expect(await get(`127.0.0.1:${server.port}`, `http://localhost:${server.port}/`)).toMatchObject({
    status: 302,
  });
});

it('decompresses, and counts the limit after that', async () => {
  const { body, headers } = await get('127.0.0.1', `${server.url}/twice`);
  expect([body.toString(), headers['content-encoding']]).toEqual(['hello', undefined]);
  await expect(get('127.0.0.1', `${server.url}/large`)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

it.each(['/unknown', '/cut'])('says that the request to %s may have arrived', async (path) => {
  await expect(get('127.0.0.1', server.url + path)).rejects.toMatchObject({
    code: 'CONNECTION_LOST',
    mayHaveArrived: true,
  });
});

describe.each(['before it connects', 'while it connects'])('a request whose lease lapses %s', (when) => {
  it.each([
    ['is sent once the worker knows that it has the job', false],
    ['is never sent when the job is lost', true],
  ])('%s', async (_, lost) => {
    const [lease, job, before] = [new Lease(), new AbortController(), requests];
    const client = new HttpClient({ egressAllow: '127.0.0.1' }, lease);
    const waits = vi.spyOn(lease, 'whenHeld');
    const lapse = () => lease.renew(0, async () => undefined);
    if (when.startsWith('before')) await lapse();
    const outcome = client
      .send({ method: 'GET', url: new URL(server.url), signal: job.signal, maxBytes: MIB })
      .then(
        ({ status }) => status,
        (error) => error,
      );
    await lapse();
    await until(() => waits.mock.calls.length);
    await lease.renew(60_000, async () => (lost ? job.abort('lost') : undefined));
    expect(await outcome).toBe(lost ? 'lost' : 302);
    // Whatever had been written would arrive before this one.
    await get('127.0.0.1', server.url);
    expect(requests - before).toBe(lost ? 1 : 2);
    await client.onApplicationShutdown();
  });
});
