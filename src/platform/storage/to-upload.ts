import { isUtf8 } from 'node:buffer';

/** A file as the API carries it: text where that loses nothing, and base64 otherwise. */
export function toUpload(path: string, bytes: Buffer): { path: string; content: string; base64: boolean } {
  const base64 = !isUtf8(bytes);
  return { path, base64, content: bytes.toString(base64 ? 'base64' : 'utf8') };
}
