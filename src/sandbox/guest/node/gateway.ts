// The SDK's connections to the gateway.
// The gateway's replies are all of one simple kind, and `node:http` would double what a call costs the guest.
import type { Socket } from 'node:net';
import { builtin, refuseOutsideRun } from './channel.js';
import { GATEWAY_PORT } from './layout.js';
import { currentScope } from './places.js';

const { connect } = builtin('node:net');

export const ADDRESS = { host: '127.0.0.1', port: GATEWAY_PORT, noDelay: true };
/** It is a part of what a journal knows, so it is the same outside a sandbox, where it is led to `ADDRESS`. */
export const ORIGIN = 'http://127.0.0.1:47100';
const MAX_CONNECTIONS = 512;

export interface Reply {
  status: number;
  headers: Record<string, string | undefined>;
  text: string;
}

type Head = Omit<Reply, 'text'>;

/** A large one is its size and its parts. */
export type Body = string | { bytes: number; chunks: Iterable<Buffer>; text?: undefined };

const idle: Socket[] = [];
const waiting: (() => void)[] = [];
let busy = 0;

export const connectToGateway = (): Socket => connect(ADDRESS).on('error', () => undefined);

export async function post(path: string, body: Body): Promise<Reply> {
  const chunks: Buffer[] = [];
  const head = await exchange(`POST ${path}`, body, (chunk) => chunks.push(chunk));
  return { ...head, text: Buffer.concat(chunks).toString() };
}

export async function download(path: string, write: (chunk: Buffer) => void): Promise<void> {
  const { status } = await exchange(`GET ${path}`, '', write);
  if (status !== 200) throw new Error(`The gateway answered ${status} for ${path}.`);
}

async function exchange(line: string, body: Body, write: (chunk: Buffer) => void): Promise<Head> {
  const {
    text = '',
    bytes,
    chunks = [],
  } = typeof body === 'string' ? { text: body, bytes: Buffer.byteLength(body) } : body;
  const head = headOf(line, text, bytes);
  if (busy++ >= MAX_CONNECTIONS) await new Promise<void>((resolve) => waiting.push(resolve));
  const socket = idle.pop()?.ref() ?? connectToGateway();
  try {
    socket.write(head + text);
    for (const chunk of chunks) await new Promise((resolve) => socket.write(chunk, resolve));
    const reply = await readReply(socket, write);
    idle.push(socket.unref());
    return reply;
  } catch (error) {
    socket.destroy();
    throw error;
  } finally {
    busy--;
    waiting.shift()?.();
  }
}

/** For a wait, which may be sent later or again, and takes none of the calls' connections. The socket is the caller's until the reply. */
export function prepare(path: string, body: string): () => { socket: Socket; reply: Promise<Reply> } {
  const head = headOf(`POST ${path}`, body, Buffer.byteLength(body));
  return () => {
    const socket = idle.pop()?.ref() ?? connectToGateway();
    const chunks: Buffer[] = [];
    socket.write(head + body);
    const reply = readReply(socket, (chunk) => chunks.push(chunk)).then((received) => {
      idle.push(socket.unref());
      return { ...received, text: Buffer.concat(chunks).toString() };
    });
    return { socket, reply };
  };
}

/** Names the request, so make it where the agent has asked. */
function headOf(line: string, text: string, bytes: number): string {
  refuseOutsideRun('A call through the SDK');
  const scope = currentScope();
  const strand = scope.nameRequest(line.slice(line.indexOf('/')), text.length);
  return `${line} HTTP/1.1\r\nhost: pawl\r\npawl-step: ${scope.handle}\r\npawl-strand: ${strand}\r\ncontent-length: ${bytes}\r\n\r\n`;
}

function readReply(socket: Socket, write: (chunk: Buffer) => void): Promise<Head> {
  return new Promise((resolve, reject) => {
    let start: Buffer = Buffer.alloc(0);
    let head: Head | undefined;
    let missing = 0;
    const read = (received: Buffer): void => {
      let chunk = received;
      if (!head) {
        start = start.length > 0 ? Buffer.concat([start, chunk]) : chunk;
        const end = start.indexOf('\r\n\r\n');
        if (end === -1) return;
        head = parseHead(start.toString('latin1', 0, end));
        chunk = start.subarray(end + 4);
        missing = Number(head.headers['content-length']);
      }
      write(chunk);
      if ((missing -= chunk.length) > 0) return;
      socket.off('data', read).off('close', fail);
      resolve(head);
    };
    const fail = (): void => reject(new Error('The gateway closed the connection.'));
    if (socket.destroyed) fail();
    socket.on('data', read).on('close', fail);
  });
}

function parseHead(text: string): Head {
  const [statusLine = '', ...lines] = text.split('\r\n');
  const headers = Object.fromEntries(lines.map((line) => line.split(': ', 2))) as Reply['headers'];
  return { status: Number(statusLine.split(' ')[1]), headers };
}
