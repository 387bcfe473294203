import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Relative paths, with `/` between their parts, and each file's content. */
export type FileTree = ReadonlyMap<string, Buffer>;

/** The folders that a path lies in, outermost first. */
export function foldersOf(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

// Modes are set outright, because a sandbox may run as another user and the server's umask may be strict.
export async function makePublicFolder(path: string, mode = 0o755): Promise<string> {
  await mkdir(path);
  await chmod(path, mode);
  return path;
}

export async function writeTree(root: string, files: FileTree, mode = 0o644): Promise<void> {
  for (const folder of new Set([...files.keys()].flatMap(foldersOf)))
    await makePublicFolder(join(root, folder));
  for (const [path, content] of files) {
    await writeFile(join(root, path), content);
    await chmod(join(root, path), mode);
  }
}
