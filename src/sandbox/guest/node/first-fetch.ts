// A process's first `fetch` loads and compiles Node's whole HTTP client, which is half of a short run's work.
import type { AddressInfo } from 'node:net';
import { builtin } from './channel.js';

const ANSWER = 'HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 2\r\n\r\n{}';

/** A package may put one of its own in its place. */
const nodeFetch = fetch;

/** Makes that first request, to a listener of this process's own. */
export async function fetchOnce(): Promise<void> {
  const server = builtin('node:net').createServer((socket) => socket.once('data', () => socket.end(ANSWER)));
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  const request = { method: 'POST', body: '{}', signal: new AbortController().signal };
  await (await nodeFetch(`http://127.0.0.1:${port}`, request)).json();
  await new Promise((resolve) => server.close(resolve));
}
