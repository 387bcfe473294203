// The SDK's `attach`, and the files among a run's params. Both are streamed.
import { builtin, writeAll } from './channel.js';
import { CallError } from './errors.js';
import { download } from './gateway.js';
import { post } from './request.js';

const CHUNK_BYTES = 256 * 1024;

const { closeSync, fstatSync, mkdirSync, openSync, readSync, statSync } = builtin('node:fs');

export interface Attachment {
  id: string;
  name: string;
  bytes: number;
}

/** Keeps a file as a result of the run, under its own name unless it is given one. */
export async function attach(path: string, name = builtin('node:path').basename(path)): Promise<Attachment> {
  if (!statSync(path).isFile())
    throw new CallError('ARGUMENTS_INVALID', `attach: ${path} is not a regular file.`);
  const args = Buffer.from(JSON.stringify({ name })).toString('hex');
  const file = openSync(path, 'r');
  try {
    const { size: bytes } = fstatSync(file);
    const { text } = await post(`/files/${args}`, { bytes, chunks: chunksOf(file, bytes, path) });
    return JSON.parse(text) as Attachment;
  } finally {
    closeSync(file);
  }
}

/** Puts each file, by its id, at its path. */
export async function fetchFiles(files: Record<string, string>): Promise<void> {
  for (const [id, path] of Object.entries(files)) {
    mkdirSync(builtin('node:path').dirname(path), { recursive: true });
    const file = openSync(path, 'w');
    await download(`/files/${id}`, (chunk) => writeAll(file, chunk)).finally(() => closeSync(file));
  }
}

function* chunksOf(file: number, bytes: number, path: string): Generator<Buffer> {
  for (let left = bytes; left > 0;) {
    const chunk = Buffer.allocUnsafe(Math.min(left, CHUNK_BYTES));
    const length = readSync(file, chunk);
    if (length === 0) throw new CallError('ARGUMENTS_INVALID', `attach: ${path} shrank while it was read.`);
    left -= length;
    yield chunk.subarray(0, length);
  }
}
