// The SDK's connections to the gateway.
// The gateway's replies are all of one simple kind, and `node:http` would double what a call costs the guest.
import type { Socket } from 'node:net';
import { builtin } from './channel.js';
import { currentScope } from './places.js';

const { connect } = builtin('node:net');

export const ADDRESS = { host: '127.0.0.1', port: 47100, noDelay: true };
export const ORIGIN = `http://${ADDRESS.host}:${ADDRESS.port}`;
const MAX_CONNECTIONS = 512;

export interface Reply {
  status: number;
  headers: Record<string, string | undefined>;
  text: string;
}

const idle: Socket[] = [];
const waiting: (() => void)[] = [];
let busy = 0;

export const connectToGateway = (): Socket => connect(ADDRESS).on('error', () => undefined);

export async function post(path: string, body: string): Promise<Reply> {
  const scope = currentScope();
  const strand = scope.nameRequest(path, body.length);
  if (busy++ >= MAX_CONNECTIONS) await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    const socket = idle.pop()?.ref() ?? connectToGateway();
    const head = `POST ${path} HTTP/1.1\r\nhost: pawl\r\npawl-step: ${scope.handle}\r\npawl-strand: ${strand}\r\n`;
    socket.write(`${head}content-length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    const reply = await readReply(socket);
    idle.push(socket.unref());
    return reply;
  } finally {
    busy--;
    waiting.shift()?.();
  }
}

function readReply(socket: Socket): Promise<Reply> {
  return new Promise((resolve, reject) => {
    let chunks: Buffer[] = [];
    let head: Omit<Reply, 'text'> | undefined;
    let missing = 0;
    const read = (chunk: Buffer): void => {
      chunks.push(chunk);
      missing -= chunk.length;
      if (!head) {
        const received = Buffer.concat(chunks);
        const end = received.indexOf('\r\n\r\n');
        if (end === -1) return;
        head = parseHead(received.toString('latin1', 0, end));
        chunks = [received.subarray(end + 4)];
        missing = end + 4 + Number(head.headers['content-length']) - received.length;
      }
      if (missing > 0) return;
      socket.off('data', read).off('close', fail);
      resolve({ ...head, text: Buffer.concat(chunks).toString() });
    };
    const fail = (): void => reject(new Error('The gateway closed the connection.'));
    if (socket.destroyed) fail();
    socket.on('data', read).on('close', fail);
  });
}

function parseHead(text: string): Omit<Reply, 'text'> {
  const [statusLine = '', ...lines] = text.split('\r\n');
  const headers = Object.fromEntries(lines.map((line) => line.split(': ', 2))) as Reply['headers'];
  return { status: Number(statusLine.split(' ')[1]), headers };
}
