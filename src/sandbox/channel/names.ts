import type { Socket } from 'node:dgram';

/** What every name resolves to. It is not 127.0.0.1, whose ports are left for the guest's own servers. */
export const ANY_HOST = '127.47.0.1';

const HEADER_BYTES = 12;
const [IS_ANSWER, RECURSION_AVAILABLE] = [0x8000, 0x80];
const [AUTHORITATIVE, RECURSION_DESIRED] = [0x400, 0x100];
const TYPE_A = 1;
/** The question's own name, type A, class IN, an hour to live, and four bytes. */
const RECORD = Buffer.from([0xc0, 12, 0, 1, 0, 1, 0, 0, 14, 16, 0, 4, ...ANY_HOST.split('.').map(Number)]);

/** Answers a DNS query from nothing but its own bytes: every name has one IPv4 address, and no other record. */
export function answerQuery(query: Buffer): Buffer | null {
  let nameEnd = HEADER_BYTES;
  while (query[nameEnd]) nameEnd += query[nameEnd]! + 1;
  const questionEnd = nameEnd + 5;
  if (questionEnd > query.length || query.readUInt16BE(2) & IS_ANSWER) return null;
  const records = query.readUInt16BE(nameEnd + 1) === TYPE_A ? [RECORD] : [];
  const answer = Buffer.concat([query.subarray(0, questionEnd), ...records]);
  const flags = IS_ANSWER | AUTHORITATIVE | RECURSION_AVAILABLE | (query.readUInt16BE(2) & RECURSION_DESIRED);
  [flags, 1, records.length, 0, 0].forEach((field, index) => answer.writeUInt16BE(field, 2 + 2 * index));
  return answer;
}

/** The socket lies in the sandbox's network, so an answer can go nowhere else. */
export function serveNames(socket: Socket): Socket {
  return socket
    .on('error', () => undefined)
    .on('message', (query, { port, address }) => {
      const answer = answerQuery(query);
      if (answer && port > 0) socket.send(answer, port, address);
    });
}
