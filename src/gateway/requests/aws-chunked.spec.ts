import { text } from 'node:stream/consumers';
import { Spool } from '../tools/spool.js';
import { unframe } from './aws-chunked.js';
import { fingerprintOf } from './fingerprint.js';

const framed = (chunks: string[], checksum = 'a') =>
  Buffer.from(
    `${chunks.map((chunk) => `${chunk.length.toString(16)}\r\n${chunk}\r\n`).join('')}0\r\nx-amz-checksum-crc32:${checksum}\r\n\r\n`,
  );
const fingerprint = (body: Buffer | Spool) =>
  fingerprintOf(body, { 'x-amz-content-sha256': 'STREAMING-UNSIGNED-PAYLOAD-TRAILER' });

it('knows an upload by its content and its checksum, wherever it was cut', async () => {
  const content = '0\r\n'.repeat(400_000);
  const spool = new Spool();
  onTestFinished(() => spool.close());
  // The second head lies across two reads of the spool.
  await spool.fill([framed([content.slice(0, 524_277), content.slice(524_277)])]);
  expect(await fingerprint(spool)).toBe(await fingerprint(framed([content])));
  expect((await text((await unframe(spool))!.content)) === content).toBe(true);
  const others = [
    framed(['ab']),
    framed(['ac']),
    framed(['ab'], 'b'),
    Buffer.from('2\r\nab'),
    Buffer.from('2\r\nac'),
  ];
  expect(new Set(await Promise.all(others.map(fingerprint))).size).toBe(5);
});

it('takes nothing but a checksum from the end of an upload', async () => {
  expect((await unframe(framed([])))?.checksum).toEqual({ 'x-amz-checksum-crc32': 'a' });
  expect(await unframe(framed(['ab'], 'a\r\nx-amz-acl:public'))).toBeNull();
});
