import { once } from 'node:events';
import { createServer, request as plainRequest, type IncomingMessage, type Server } from 'node:http';
import { request as secureRequest } from 'node:https';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { isDiverted } from './destinations.js';

export interface Detour {
  /** Where the relay listens. */
  port: number;
  gatewayPorts: number[];
  certificate: string;
}

/** Leads to the gateway those programs of a local run that are neither Python nor Node, such as curl and git. */
export async function openProxy({
  port,
  gatewayPorts,
  certificate,
}: Detour): Promise<{ url: string; server: Server }> {
  const routeTo = (url: URL): { host: string; port: number } => {
    const wanted = Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
    return isDiverted(url.hostname, wanted, gatewayPorts)
      ? { host: '127.0.0.1', port }
      : { host: url.hostname.replace(/[[\]]/g, ''), port: wanted };
  };
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    const [, origin = '', path] = /^(https?:\/\/[^/?]+)(.*)$/.exec(request.url ?? '') ?? [];
    const url = URL.parse(origin);
    if (!url) return void response.writeHead(400).end();
    const { method, headers } = request;
    const options = { ...routeTo(url), method, path, headers: { ...headers, host: url.host }, agent: false };
    const sent =
      url.protocol === 'https:' ? secureRequest({ ...options, ca: certificate }) : plainRequest(options);
    sent.on('error', () => response.destroy());
    sent.on('response', (answer) => {
      response.writeHead(answer.statusCode ?? 502, answer.statusMessage, answer.rawHeaders);
      pipeline(answer, response, () => undefined);
    });
    response.on('close', () => sent.destroy());
    request.pipe(sent);
  }).on('connect', ({ url: target }: IncomingMessage, socket: Socket, head: Buffer) => {
    const url = URL.parse(`http://${target}`);
    if (!url) return void socket.destroy();
    const onward = connect(routeTo(url), () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    onward.write(head);
    pipeline(socket, onward, socket, () => undefined);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, server };
}
