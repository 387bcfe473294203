import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { unlessMissing } from '../../../platform/storage/index.js';
import { PRELOAD_FILE, type Preload } from '../../sandbox.js';

/** What a template has to know of a folder of code. */
export interface Survey extends Preload {
  /** The variables that its Python may set, and those in its `.env` files. */
  changes: string[];
}

const DOTENV_FILE = /^\.env(\.|$)|\.env$/;
const DOTENV_LINE = /^\s*(?:export\s+)?(\w+)\s*=/gm;
/** With the variable's name, if that is written out. */
const SETTING =
  /environ\[\s*(?:["'](\w+)["']\s*|[^\n]*?)\]\s*=(?!=)|(?:environ\.setdefault|putenv)\(\s*(?:["'](\w+)["'])?|environ(?:\.update|\s*\|=)/g;
const VARIABLE_LIKE = /\b[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\b/g;

async function entriesOf(folder: string): Promise<{ path: string; isFile: boolean }[]> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true });
  return entries.map((each) => ({ path: join(each.parentPath, each.name), isFile: each.isFile() }));
}

/** Null for code that asks for no warm sandboxes. */
export async function surveyCode(folder: string): Promise<Survey | null> {
  const preload = await unlessMissing(readFile(join(folder, PRELOAD_FILE), 'utf8'));
  if (!preload) return null;
  const { entry, ...rest } = JSON.parse(preload) as Preload;
  const changes = new Set<string>();
  for (const { path, isFile } of entry.endsWith('.py') ? await entriesOf(folder) : []) {
    const find = path.endsWith('.py') ? setByPython : DOTENV_FILE.test(basename(path)) ? setByDotenv : null;
    if (isFile && find) for (const name of find(await readFile(path, 'latin1'))) changes.add(name);
  }
  return { entry, ...rest, changes: [...changes].sort() };
}

/** Where a name is computed, it may be any that the file mentions. */
export function setByPython(source: string): string[] {
  const names = [...source.matchAll(SETTING)].map(([, subscript, argument]) => subscript ?? argument);
  const written = names.filter((name) => name !== undefined);
  return written.length === names.length ? written : [...written, ...(source.match(VARIABLE_LIKE) ?? [])];
}

function setByDotenv(text: string): string[] {
  return [...text.replace(/^\xef\xbb\xbf/, '').matchAll(DOTENV_LINE)].map(([, name = '']) => name);
}

/** JSON after its length, as `_pawl_delivery.py` reads it. */
export function framed(value: unknown): Buffer {
  const json = Buffer.from(JSON.stringify(value));
  const length = Buffer.alloc(4);
  length.writeUInt32BE(json.length);
  return Buffer.concat([length, json]);
}

/** The folder as a warm Python sandbox takes it in. */
export async function packCode(folder: string): Promise<Buffer> {
  const listing: [path: string, mode: number, size: number | null][] = [];
  const contents: Buffer[] = [];
  for (const { path, isFile } of await entriesOf(folder)) {
    const [content, { mode }] = await Promise.all([isFile ? readFile(path) : null, stat(path)]);
    listing.push([relative(folder, path), mode & 0o777, content?.length ?? null]);
    if (content) contents.push(content);
  }
  return Buffer.concat([framed(listing), ...contents]);
}
