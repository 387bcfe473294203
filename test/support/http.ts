import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';

/** An HTTP server on loopback, for all the tests of the file or the `describe` that calls this. */
export function useHttpServer(listener: RequestListener) {
  const server = createServer(listener);
  const handle = { url: '', port: 0, server };
  beforeAll(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    handle.port = (server.address() as AddressInfo).port;
    handle.url = `http://127.0.0.1:${handle.port}`;
  });
  afterAll(() => server.close().closeAllConnections());
  return handle;
}
