// The SDK's connection to the gateway. It is loaded at the first call.
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { builtin } from './channel.js';

const { Agent, request } = builtin('node:http');
const agent = new Agent({ keepAlive: true, noDelay: true, maxSockets: 512 });

export interface Reply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export async function post(url: string, step: string | undefined, body: string): Promise<Reply> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(url, { method: 'POST', agent, headers: { 'pawl-step': step ?? '' } }, resolve)
      .on('error', reject)
      .end(body);
  });
  const chunks: Buffer[] = [];
  for await (const chunk of response) chunks.push(chunk as Buffer);
  return {
    status: response.statusCode ?? 0,
    headers: response.headers,
    text: Buffer.concat(chunks).toString(),
  };
}
