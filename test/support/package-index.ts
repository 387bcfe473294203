import { createHash } from 'node:crypto';
import type { RequestListener } from 'node:http';
import { zipSync } from 'fflate';
import { create } from 'tar';
import { folderOf, type Files } from './folders.js';
import { useHttpServer } from './http.js';

interface Release {
  name: string;
  version: string;
  file: string;
  bytes: Buffer;
  manifest?: object;
  python?: string;
}

const hashOf = (algorithm: string, bytes: Buffer) => createHash(algorithm).update(bytes).digest();

/** A Python simple index and an npm registry on loopback: the outside world, as far as Pawl knows. */
export function usePackageIndex(serve: (listener: RequestListener) => { url: string } = useHttpServer) {
  const releases: Release[] = [];
  const state = { down: false };
  let released = Promise.resolve();
  const server = serve(async (request, response) => {
    await released;
    const [, route, subject] = request.url!.split('/').map(decodeURIComponent);
    const file = releases.find((each) => route === 'files' && each.file === subject);
    const offered = releases.filter((each) => each.name === subject && (route === 'npm') === !!each.manifest);
    if (state.down) response.writeHead(410).end();
    else if (file) response.end(file.bytes);
    else if (offered.length === 0) response.writeHead(404).end();
    else if (route === 'npm')
      response.setHeader('content-type', 'application/json').end(JSON.stringify(packument(offered)));
    else
      response
        .setHeader('content-type', 'text/html')
        .end(
          offered
            .map(
              ({ file, python = '' }) =>
                `<a href="/files/${file}" data-requires-python="${python.replace('>', '&gt;')}">${file}</a>`,
            )
            .join(''),
        );
  });

  const packument = (offered: Release[]) => ({
    name: offered[0]!.name,
    'dist-tags': { latest: offered.at(-1)!.version },
    versions: Object.fromEntries(
      offered.map(({ version, manifest, file, bytes }) => {
        const dist = {
          tarball: `${server.url}/files/${file}`,
          integrity: `sha512-${hashOf('sha512', bytes).toString('base64')}`,
        };
        return [version, { ...manifest, dist }];
      }),
    ),
  });

  /** Returns the file's SHA-256. */
  const add = (release: Release) => {
    releases.push(release);
    return hashOf('sha256', release.bytes).toString('hex');
  };

  return {
    state,
    add,
    /** It answers nothing until the function that this gives is called. */
    hold() {
      let release!: () => void;
      released = new Promise((resolve) => (release = resolve));
      return release;
    },
    variables: () => ({
      AGENT_MIRROR_URL: `${server.url}/simple/`,
      AGENT_NPM_MIRROR_URL: `${server.url}/npm/`,
    }),

    wheel(
      name: string,
      version: string,
      { requires = [] as string[], files = {} as Files, python = '' } = {},
    ) {
      const module = name.replaceAll('-', '_');
      const info = `${module}-${version}.dist-info`;
      const headers = [
        'Metadata-Version: 2.1',
        `Name: ${name}`,
        `Version: ${version}`,
        'Provides-Extra: more',
      ];
      const all: Files = {
        [`${module}/__init__.py`]: `VERSION = "${version}"\n`,
        ...files,
        [`${info}/METADATA`]: [...headers, ...requires.map((each) => `Requires-Dist: ${each}`), ''].join(
          '\n',
        ),
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${info}/RECORD`]: '',
      };
      const bytes = zipSync(
        Object.fromEntries(
          Object.entries(all).map(([path, content]) => [path, Uint8Array.from(Buffer.from(content))]),
        ),
      );
      return add({
        name,
        version,
        file: `${module}-${version}-py3-none-any.whl`,
        bytes: Buffer.from(bytes),
        python,
      });
    },

    tarball(name: string, version: string, fields: object = {}, files: Files = {}) {
      const manifest = { name, version, type: 'module', ...fields };
      const all = {
        'index.js': `export const version = '${version}';\n`,
        ...files,
        'package.json': JSON.stringify(manifest),
      };
      return this.tarballOf(folderOf(all), manifest);
    },

    /** Publishes a folder as it is, such as one of this project's own dependencies. */
    tarballOf(cwd: string, manifest: { name: string; version: string }) {
      const { name, version } = manifest;
      const bytes = create({ cwd, sync: true, gzip: true, prefix: 'package' }, ['.']).read() as Buffer;
      return add({ name, version, file: `${name.replace('/', '-')}-${version}.tgz`, bytes, manifest });
    },
  };
}
