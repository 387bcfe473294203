import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { folderOf } from '../../support/folders.js';
import type { usePackageIndex } from '../../support/package-index.js';

/** Puts real npm packages, and all that they need, in an index. The machine's own npm fetches them. */
export async function offerTarballs(index: ReturnType<typeof usePackageIndex>, specs: string[]) {
  const cwd = folderOf({ 'package.json': '{}' });
  const npm = async (...args: string[]) =>
    (await promisify(execFile)('npm', [...args, '--prefer-offline'], { cwd, maxBuffer: 2 ** 26 })).stdout;
  await npm('install', '--ignore-scripts', '--no-audit', ...specs);
  const manifests: any[] = JSON.parse(await npm('query', ':root *'));
  const packed: any[] = JSON.parse(await npm('pack', '--json', ...manifests.map(({ pkgid }) => pkgid)));
  for (const { id, name, version, filename } of packed) {
    const { path } = manifests.find(({ pkgid }) => pkgid === id);
    const manifest = JSON.parse(readFileSync(join(path, 'package.json'), 'utf8'));
    index.add({ name, version, manifest, file: filename, bytes: readFileSync(join(cwd, filename)) });
  }
}
