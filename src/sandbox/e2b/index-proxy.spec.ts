import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { duplexPair } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { useHttpServer } from '../../../test/support/http.js';
import { Runtime } from '../../runtimes/index.js';
import { IndexProxy } from './index-proxy.js';

let closed: Promise<unknown>;
const index = useHttpServer(({ url, socket }, response) => {
  const [, kib] = /(\d+)\.whl/.exec(url!) ?? [];
  if (!kib) return void response.end(`<a href="/${url!.split('/')[1]}.whl">`);
  closed = once(socket, 'close');
  response.end(Buffer.alloc(Number(kib) * 1024), () => socket.end());
});

it.each([150, 200])('gives a slow installer all %i KiB, though the index has hung up', async (kib) => {
  const proxy = new IndexProxy(Runtime.PYTHON, index.url);
  const ask = async (path: string): Promise<IncomingMessage> => {
    const [near, far] = duplexPair();
    proxy.accept(far);
    return (await once(get({ path, createConnection: () => near as Socket }), 'response'))[0];
  };
  await buffer(await ask(`/index/${kib}/`));
  const file = await ask('/files/0/lib.whl');
  await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, 200))]);
  expect(await buffer(file)).toHaveLength(kib * 1024);
  await proxy.close();
});
