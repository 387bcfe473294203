import { randomBytes } from 'node:crypto';
import { createReadStream, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import {
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import * as pawl from 'pawl/agent';

const s3 = new S3Client({ region: 'eu-west-1' });
const Bucket = 'reports';
const get = async (Key: string, Range?: string) => {
  const { Body } = await s3.send(new GetObjectCommand({ Bucket, Key, Range }));
  return Buffer.from(await Body!.transformToByteArray());
};

const odd = "2026/Q1 (é)+a&b='c'*.txt";
await s3.send(new PutObjectCommand({ Bucket, Key: odd, Body: 'first draft', Metadata: { by: 'clerk' } }));
const scan = randomBytes(300_000);
writeFileSync('/tmp/scan.bin', scan);
await s3.send(new PutObjectCommand({ Bucket, Key: 'scan.bin', Body: createReadStream('/tmp/scan.bin') }));
const packed = gzipSync('packed');
await s3.send(new PutObjectCommand({ Bucket, Key: 'packed', Body: packed, ContentEncoding: 'gzip' }));
const film = Buffer.alloc(6 * 1024 * 1024, scan);
await new Upload({ client: s3, params: { Bucket, Key: 'film.bin', Body: film } }).done();
await s3.send(new PutObjectCommand({ Bucket, Key: 'old.txt', Body: '' }));

// These two wait for an approval.
await s3.send(new DeleteObjectCommand({ Bucket, Key: 'old.txt' }));
await s3.send(new PutObjectCommand({ Bucket, Key: 'public/a.json', Body: Buffer.from('{"key": 1.0}') }));

const { Contents = [] } = await s3.send(new ListObjectsV2Command({ Bucket, Prefix: '2026/Q1 (' }));
const { ContentLength, Metadata } = await s3.send(new HeadObjectCommand({ Bucket, Key: odd }));
pawl.output({
  text: `${await get(odd)}`,
  // rclone would give the checksum of the whole with a part, and of an upload in parts it has none.
  part: film.subarray(10, 20).equals(await get('film.bin', 'bytes=10-19')),
  json: `${await get('public/a.json')}`,
  intact: [
    scan.equals(await get('scan.bin')),
    packed.equals(await get('packed')),
    film.equals(await get('film.bin')),
  ],
  listed: Contents.map(({ Key }) => Key),
  head: [ContentLength, Metadata?.by],
  missing: await get('old.txt').catch((error) => error.name),
  called: await pawl.call('tool.reports.get', { key: odd }),
  lost: await s3.send(new PutObjectCommand({ Bucket, Key: 'lost', Body: 'x' })).catch((error) => error.name),
  key: (await s3.config.credentials()).secretAccessKey,
});
