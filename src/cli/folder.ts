// Each file is read and written synchronously: over thousands of them, the thread pool costs more than the work.
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { mkdir, readdir, realpath, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { toUpload } from '../platform/storage/to-upload.js';
import { CliError, EXIT } from './cli-error.js';
import { IgnoreRules, isNeverUploaded, relativePath } from './ignore-rules.js';

export type Upload = ReturnType<typeof toUpload> & { executable?: boolean };

/** Far past any version's limit: this is the wrong folder, and reading it would only fill memory. */
const MAX_BYTES = 256 * 2 ** 20;

/** The files of a folder that are meant for upload, by path. */
export async function readFolder(
  folder: string,
  wanted: (path: string) => boolean = () => true,
): Promise<Upload[]> {
  const root = await findFolder(folder);
  const uploads: Upload[] = [];
  let bytes = 0;
  const paths = new Set<string>();
  for await (const path of walk(root, '', await IgnoreRules.above(root), wanted)) paths.add(path);
  for (const path of paths) {
    if (isLink(join(root, path))) await assertLeadsToUpload(root, path, paths);
    const { size, mode } = statSync(join(root, path));
    bytes += size;
    if (bytes > MAX_BYTES)
      throw CliError.of(
        'LIMIT_EXCEEDED',
        `${folder} holds over 256 MiB. List what is not needed in .gitignore.`,
      );
    // Windows has no such bit, so the server keeps what it knows.
    const bit = process.platform !== 'win32' && { executable: (mode & 0o100) !== 0 };
    uploads.push({ ...toUpload(path, readFileSync(join(root, path))), ...bit });
  }
  return uploads;
}

export async function findEntrypoint(folder: string): Promise<string | undefined> {
  return (await readdir(await findFolder(folder))).find((name) => /^agent\.(py|ts)$/i.test(name));
}

/** Writes a version's files, and returns the paths of those that it left out because no upload would hold them. */
export async function writeFolder(folder: string, files: Upload[], overwrite: boolean): Promise<string[]> {
  await mkdir(folder, { recursive: true });
  const root = await realpath(folder);
  const writes = new Map<string, Buffer>();
  const bits = new Map<string, boolean>();
  const leftOut: string[] = [];
  const differing: string[] = [];
  for (const { path, content, base64, executable } of files) {
    const target = join(root, path);
    if (!staysInside(root, target))
      throw CliError.of('BAD_PATH', `${path} would be written outside ${folder}, or through a link.`);
    const bytes = Buffer.from(content, base64 ? 'base64' : 'utf8');
    if (isNeverUploaded(relativePath(root, target))) leftOut.push(path);
    else if (overwrite || !existsSync(target)) writes.set(target, bytes);
    else if (!bytes.equals(readFileSync(target))) differing.push(path);
    if (executable !== undefined && leftOut.at(-1) !== path) bits.set(target, executable);
  }
  if (differing.length > 0) {
    const message = `These files in ${folder} differ: ${differing.join(', ')}. Pass --force to overwrite them.`;
    throw CliError.of('FILES_DIFFER', message);
  }
  for (const [target, bytes] of writes) {
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, bytes);
  }
  // Only --force takes a bit away from a file that was there.
  for (const [target, isSet] of bits) if (isSet || writes.has(target)) setExecutable(target, isSet);
  return leftOut;
}

/** For those who may read it. */
function setExecutable(path: string, isSet: boolean): void {
  const { mode } = statSync(path);
  const wanted = isSet ? mode | ((mode & 0o444) >> 2) : mode & ~0o111;
  if (wanted !== mode) chmodSync(path, wanted);
}

/** A link is sent as a copy, but only of a file that is sent anyway. */
async function assertLeadsToUpload(root: string, path: string, uploaded: Set<string>): Promise<void> {
  const target = await realpath(join(root, path)).catch(() => root);
  if (uploaded.has(relativePath(root, target))) return;
  throw CliError.of('BAD_PATH', `${path} is a link. Copy in what it points to, or list it in .gitignore.`);
}

function staysInside(root: string, path: string): boolean {
  for (let at = path; at !== root; at = dirname(at)) {
    if (at === dirname(at) || isLink(at)) return false;
  }
  return true;
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch {
    // As when a file stands where a folder above it would be.
    return false;
  }
}

export async function findFolder(folder: string): Promise<string> {
  if (existsSync(folder) && (await stat(folder)).isDirectory()) return realpath(folder);
  throw CliError.of('NO_FOLDER', `${folder} is not a folder.`, EXIT.usage);
}

async function* walk(
  root: string,
  base: string,
  outer: IgnoreRules,
  wanted: (path: string) => boolean,
): AsyncGenerator<string> {
  const entries = await readdir(join(root, base), { withFileTypes: true });
  const isVirtualEnvironment =
    base !== '' && entries.some(({ name }) => name === 'pyvenv.cfg' || name === 'conda-meta');
  if (isVirtualEnvironment) return;
  const rules = await outer.inside(join(root, base));
  for (const entry of entries) {
    const path = base + entry.name + (entry.isDirectory() ? '/' : '');
    if (isNeverUploaded(path) || rules.ignores(join(root, path), entry.isDirectory())) continue;
    if (entry.isDirectory()) yield* walk(root, path, rules, wanted);
    else if (wanted(path) && (entry.isFile() || entry.isSymbolicLink())) yield path;
  }
}
