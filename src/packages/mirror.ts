import { createServer, type ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import semver from 'semver';
import { DomainError } from '../platform/index.js';
import { BlobLostError, BlobStoreError, type BlobStore } from '../platform/storage/index.js';
import { GUEST } from '../sandbox/index.js';
import type { Package } from './package.entity.js';

export const PYTHON_INDEX = `${GUEST.origin}/simple/`;
export const NPM_REGISTRY = `${GUEST.origin}/npm/`;

/** A package index for one build. It offers the given files, and is reached only from that build's sandbox. */
export class Mirror {
  /** The names that the installer asked for in vain, which often explain its failure. */
  readonly missed = new Set<string>();
  /** The files that it was asked for, and that are gone from the blob store. */
  readonly lost = new Set<Package>();
  /** Why a file could not be delivered. */
  damage?: DomainError | BlobStoreError;

  // Timers run before sockets are read, so a busy server would close as idle a connection on which a request is waiting.
  private readonly server = createServer({ keepAliveTimeout: 0, requestTimeout: 0 }, (request, response) =>
    this.answer(request.url ?? '', response),
  );

  constructor(
    readonly packages: readonly Package[],
    private readonly blobs: BlobStore,
  ) {}

  readonly accept = (socket: Duplex): void => void this.server.emit('connection', socket);

  private answer(url: string, response: ServerResponse): void {
    const [, route, subject = ''] = url.split('/');
    if (route === 'files') return this.sendFile(subject, response);
    const name = subject.replace(/%2f/i, '/');
    const offered = this.packages.filter((each) => each.name === name);
    if (offered.length === 0) {
      this.missed.add(name);
      response.writeHead(404).end();
    } else if (route === 'simple') {
      response.writeHead(200, { 'content-type': 'text/html' }).end(projectPage(offered));
    } else {
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(packument(name, offered, this.packages)));
    }
  }

  private sendFile(digest: string, response: ServerResponse): void {
    const found = this.packages.find((each) => each.digest === digest);
    if (!found) return void response.writeHead(404).end();
    response.writeHead(200, { 'content-type': 'application/octet-stream' });
    pipeline(this.blobs.read(digest), response).catch((error: unknown) => {
      if (error instanceof BlobStoreError) this.damage = error;
      if (!(error instanceof BlobLostError)) return;
      this.lost.add(found);
      this.damage = new DomainError(
        'MIRROR_DAMAGED',
        `The mirror has lost ${found.file}, and could not fetch it from the index. Allow ${found.name} again.`,
      );
    });
  }
}

export const urlOf = ({ digest, file }: Package): string =>
  `${GUEST.origin}/files/${digest}/${encodeURIComponent(file)}`;

export const integrityOf = ({ digest }: Package): string =>
  `sha256-${Buffer.from(digest, 'hex').toString('base64')}`;

function projectPage(wheels: Package[]): string {
  const links = wheels.map(
    (wheel) => `<a href="${urlOf(wheel)}#sha256=${wheel.digest}">${encodeURIComponent(wheel.file)}</a>`,
  );
  return `<!DOCTYPE html><html><body>${links.join('\n')}</body></html>`;
}

function packument(name: string, tarballs: Package[], all: readonly Package[]): object {
  const versions = tarballs.map(({ version }) => version);
  const described = tarballs.map((tarball) => {
    const { version, manifest } = tarball;
    const dist = { tarball: urlOf(tarball), integrity: integrityOf(tarball) };
    return [version, { ...withPeersAmong(all, manifest), name, version, dist }] as const;
  });
  return {
    name,
    'dist-tags': { latest: semver.maxSatisfying(versions, '*') ?? semver.rsort(versions)[0] },
    versions: Object.fromEntries(described),
  };
}

interface Peers {
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
}

/** Leaves out the optional peers that cannot be had. npm takes one that two packages name for a conflict between them. */
function withPeersAmong(offered: readonly Package[], manifest: Peers): Peers {
  const peers = Object.entries(manifest.peerDependencies ?? {}).filter(
    ([name, range]) =>
      !manifest.peerDependenciesMeta?.[name]?.optional ||
      offered.some((each) => each.name === name && semver.satisfies(each.version, range, { loose: true })),
  );
  return { ...manifest, peerDependencies: Object.fromEntries(peers) };
}
