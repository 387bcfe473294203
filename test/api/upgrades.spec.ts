import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { json } from 'node:stream/consumers';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl();

/** As Java's `HttpClient` sends every request to an `http:` address. */
async function offeringHttp2(path: string, body: object) {
  const headers = {
    connection: 'Upgrade, HTTP2-Settings',
    upgrade: 'h2c',
    'http2-settings': 'AAEAAEAAAAIAAAAB',
    'content-type': 'application/json',
    authorization: `Bearer ${pawl.key}`,
  };
  const sent = request(pawl.url + path, { method: 'POST', headers }).end(JSON.stringify(body));
  const [response] = await once(sent, 'response');
  return { status: response.statusCode, body: await json(response) };
}

describe('a request that offers HTTP/2', () => {
  it('is answered by GraphQL', async () => {
    expect(await offeringHttp2('/graphql', { query: '{ __typename }' })).toEqual({
      status: 200,
      body: { data: { __typename: 'Query' } },
    });
  });

  it('runs an agent, with the whole of a large body', async () => {
    const { name } = await pawl.deployed({
      'agent.py':
        'import pawl\nPARAMS = [{"name": "text", "type": "string"}]\npawl.output(len(pawl.params["text"]))',
    });
    expect(
      await offeringHttp2(`/agents/${name}/runs`, { params: { text: 'é'.repeat(100_000) } }),
    ).toMatchObject({
      status: 200,
      body: { output: 100_000 },
    });
  });
});

it.each(['connection: upgrade\r\nupgrade: h2c', 'connection: close'])(
  'lets a client finish sending a body that has been refused, with %j',
  async (headers) => {
    const body = Buffer.alloc(9_000_000);
    const { hostname: host, port } = new URL(pawl.url);
    const socket = connect({ host, port: Number(port), allowHalfOpen: true });
    socket.write(
      `POST /files?name=a HTTP/1.1\r\nhost: ${host}\r\n${headers}\r\ncontent-length: ${body.length}\r\n\r\n`,
    );
    const [[answer]] = await Promise.all([once(socket, 'data'), once(socket, 'end')]);
    expect(String(answer)).toMatch(/^HTTP\/1.1 401/);
    expect(await once(socket.end(body), 'close')).toEqual([false]);
  },
);
