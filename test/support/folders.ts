import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

export type Files = Record<string, string | Buffer>;

/** A folder with these files. It goes when the test run ends. */
export function folderOf(files: Files = {}) {
  const folder = mkdtempSync(join(process.env.TEST_FOLDER!, 'folder-'));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

export const uploadsOf = (files: Files) =>
  Object.entries(files).map(([path, content]) =>
    typeof content === 'string'
      ? { path, content }
      : { path, content: content.toString('base64'), base64: true },
  );

/** The ways in which editors and shells save one text. */
export const SAVED_AS = {
  'UTF-8 with a BOM': (text: string) => Buffer.from(`\uFEFF${text}`),
  'UTF-16 with CRLF': (text: string) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'UTF-16, big-endian': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
};
