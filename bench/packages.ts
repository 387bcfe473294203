import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { usePackageIndex } from '../test/support/package-index.js';

const DEBIAN_PACKAGES = '/usr/lib/python3/dist-packages';

/** The closure of httpx and bs4: each distribution, and those that it requires. */
const WHEELS: Record<string, string[]> = {
  httpx: ['certifi', 'httpcore', 'rfc3986', 'idna', 'sniffio'],
  httpcore: ['anyio', 'certifi', 'h11', 'sniffio'],
  anyio: ['idna', 'sniffio'],
  beautifulsoup4: ['soupsieve'],
  ...Object.fromEntries(
    ['certifi', 'h11', 'idna', 'rfc3986', 'sniffio', 'soupsieve'].map((name) => [name, []]),
  ),
};

export const NODE_MODULES = realpathSync('node_modules');

function sourcesOf(distribution: string): Record<string, Buffer> {
  const module = distribution === 'beautifulsoup4' ? 'bs4' : distribution;
  if (!existsSync(join(DEBIAN_PACKAGES, module)))
    throw new Error(
      'The benchmark repacks real libraries. Install them: apt-get install python3-httpx python3-bs4',
    );
  const paths = readdirSync(join(DEBIAN_PACKAGES, module), { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.py'))
    .map((path) => join(module, path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(DEBIAN_PACKAGES, path))]));
}

function versionOf(distribution: string): string {
  const record = readdirSync(DEBIAN_PACKAGES).find((name) => name.startsWith(`${distribution}-`)) ?? '';
  return record.slice(distribution.length + 1).replace(/\.(dist|egg)-info$/, '');
}

/** Every file of the Python libraries, by its path in site-packages. */
export const pythonLibraries = (): Record<string, Buffer> =>
  Object.fromEntries(Object.keys(WHEELS).flatMap((name) => Object.entries(sourcesOf(name))));

/** Serves the workloads' libraries on loopback, and returns the variables that point Pawl there. */
export async function servePackages(): Promise<Record<string, string>> {
  const server = createServer().listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const index = usePackageIndex((listener) => {
    server.on('request', listener);
    return { url: `http://127.0.0.1:${port}` };
  });
  for (const [name, requires] of Object.entries(WHEELS))
    index.wheel(name, versionOf(name), { requires, files: sourcesOf(name) });
  for (const folder of ['openai', 'zod'].map((name) => join(NODE_MODULES, name)))
    index.tarballOf(folder, JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')));
  return index.variables();
}
