import { DomainError, throwFaults, type Fault } from '../errors.js';
import { encodeText, MIB } from '../text.js';
import { foldersOf } from './file-tree.js';

export interface Upload {
  path: string;
  content: string;
  base64?: boolean | null;
  executable?: boolean | null;
}

export interface UploadLimits {
  maxFiles: number;
  maxMib: number;
}

const MAX_PATH_BYTES = 1024;
const MAX_NAME_BYTES = 200;

/** Turns uploaded files into a tree with one spelling per path, or reports every fault at once. */
export function readUploads(uploads: readonly Upload[], limits: UploadLimits): Map<string, Buffer> {
  if (uploads.length > limits.maxFiles) {
    throw new DomainError(
      'LIMIT_EXCEEDED',
      `${uploads.length} files is over the limit of ${limits.maxFiles}.`,
    );
  }
  const files = new Map<string, Buffer>();
  const spellings = new Map<string, string>();
  const faults: Fault[] = [];
  let bytes = 0;
  for (const upload of uploads) {
    try {
      const path = normalizePath(upload.path);
      const twin = spellings.get(path.toLowerCase());
      if (twin !== undefined)
        throw badPath(upload.path, `is another spelling of "${twin}". Keep one of them.`);
      spellings.set(path.toLowerCase(), upload.path);
      const content = contentOf(upload);
      files.set(path, content);
      bytes += content.length;
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      faults.push(...error.faults);
    }
  }
  for (const folder of new Set([...files.keys()].flatMap(foldersOf))) {
    if (files.has(folder)) faults.push(...badPath(folder, 'is both a file and a folder. Rename one.').faults);
  }
  if (bytes > limits.maxMib * MIB) {
    faults.push({
      code: 'LIMIT_EXCEEDED',
      message: `The files hold ${bytes} bytes, over the limit of ${limits.maxMib} MiB.`,
    });
  }
  throwFaults(faults);
  return files;
}

function normalizePath(given: string): string {
  if (/^([/\\]|[a-z]:)/i.test(given)) throw badPath(given, 'is absolute. Use a relative path.');
  if (/[\p{Cc}\p{Surrogate}]/u.test(given))
    throw badPath(given, 'holds a control character. Rename the file.');
  const tooLong = (): DomainError =>
    badPath(given, `is too long. A name may have ${MAX_NAME_BYTES} bytes, and a path ${MAX_PATH_BYTES}.`);
  // Normalising takes quadratic time for a run of combining marks, so the length comes first.
  if (Buffer.byteLength(given) > MAX_PATH_BYTES) throw tooLong();
  const parts = given.normalize('NFC').split(/[/\\]/);
  if (parts.includes('..')) throw badPath(given, 'has "..". Keep every file inside the folder.');
  if (['', '.'].includes(parts.at(-1) ?? '')) throw badPath(given, 'names no file.');
  if (parts.some((part) => Buffer.byteLength(part) > MAX_NAME_BYTES)) throw tooLong();
  return parts.filter((part) => part !== '' && part !== '.').join('/');
}

function contentOf({ path, content, base64 }: Upload): Buffer {
  if (!base64) return encodeText(content, path);
  const bytes = Buffer.from(content, 'base64');
  // Buffer skips what it cannot decode, so count what it kept.
  if (bytes.length === Math.floor((content.replace(/\s+|={1,2}\s*$/g, '').length * 3) / 4)) return bytes;
  throw new DomainError('BAD_ENCODING', `The content of ${path} is not base64.`, { file: path });
}

function badPath(path: string, problem: string): DomainError {
  const shown = path.slice(0, MAX_PATH_BYTES);
  return new DomainError('BAD_PATH', `The path ${JSON.stringify(shown)} ${problem}`, { file: shown });
}
