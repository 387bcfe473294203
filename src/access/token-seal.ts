import { createCipheriv, createDecipheriv, hkdfSync } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const TAG_BYTES = 16;

/** A token seals one text and no other, so it can give the nonce too. */
function keyAndNonceOf(token: string): [Buffer, Buffer] {
  const bytes = Buffer.from(hkdfSync('sha256', token, '', 'pawl session', 44));
  return [bytes.subarray(0, 32), bytes.subarray(32)];
}

export function seal(text: string, token: string): Buffer {
  const cipher = createCipheriv(CIPHER, ...keyAndNonceOf(token));
  return Buffer.concat([cipher.update(text), cipher.final(), cipher.getAuthTag()]);
}

export function unseal(sealed: Buffer, token: string): string {
  const decipher = createDecipheriv(CIPHER, ...keyAndNonceOf(token)).setAuthTag(sealed.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(0, -TAG_BYTES)), decipher.final()]).toString();
}
