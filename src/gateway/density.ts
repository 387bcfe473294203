// Sixteen MiB of `[{},{},...]` would take a worker seconds and a gigabyte. So the parts are counted before any is made.

const MAX_PARTS = 1_000_000;
export const TOO_DENSE = 'more than a million objects, lists and keys';

const [QUOTE, BACKSLASH, BRACE, BRACKET, COLON] = Buffer.from('"\\{[:');

export function isDenseJson(text: string): boolean {
  if (text.length <= MAX_PARTS || !/^\s*[[{]/.test(text)) return false;
  let parts = 0;
  for (let at = 0, inString = false; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (inString) at += code === BACKSLASH ? 1 : 0;
    else if ((code === BRACE || code === BRACKET || code === COLON) && ++parts > MAX_PARTS) return true;
  }
  return false;
}

export function isDenseBody(body: Buffer, contentType = ''): boolean {
  if (body.length <= MAX_PARTS) return false;
  const text = body.toString('latin1');
  const isForm = contentType.startsWith('application/x-www-form-urlencoded');
  return isDenseJson(text) || (isForm && text.split('&', MAX_PARTS + 1).length > MAX_PARTS);
}
