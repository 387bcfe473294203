export interface SourceFile {
  path: string;
  content: string;
  base64: boolean;
  executable?: boolean;
}

const BYTE_ORDER_MARKS: Record<string, string> = { '\xff\xfe': 'utf-16le', '\xfe\xff': 'utf-16be' };

/** Null when it is not text. The API gives UTF-16, which PowerShell writes, as bytes. */
export function textOf({ content, base64 }: SourceFile): string | null {
  if (!base64) return content;
  const encoding = BYTE_ORDER_MARKS[atob(content.slice(0, 4)).slice(0, 2)];
  if (!encoding) return null;
  return new TextDecoder(encoding).decode(Uint8Array.from(atob(content), (byte) => byte.charCodeAt(0)));
}
