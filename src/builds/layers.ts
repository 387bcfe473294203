import { Injectable } from '@nestjs/common';
import { Any, Repository } from 'typeorm';
import { LocksService, type BuildJob } from '../packages/index.js';
import { Database, InjectRepository, type Sql } from '../platform/database/index.js';
import { canonicalJson, sha256 } from '../platform/index.js';
import { BlobLostError, claimBlob } from '../platform/storage/index.js';
import type { Lock, Runtime } from '../runtimes/index.js';
import { Sandbox, type Archive } from '../sandbox/index.js';
import { Archives, IMAGE_PART } from './archives.js';
import { Layer } from './layer.entity.js';

export interface OpenLayer {
  archive: Archive;
  /** The server's own copy, which no sandbox is told of. */
  folder: string;
}

/** npm's layers once had no `.bin`, and such a one is not reused. */
export const lockDigestOf = ({ packages, layout }: Lock): string =>
  sha256(canonicalJson({ packages, layout, ...(layout && { hasCommands: true }) }));

export async function forgetLayers(tx: Sql, digests: string[]): Promise<void> {
  await tx.repository(Layer).delete({ digest: Any(digests) });
}

/** Installs each lock once per interpreter, so that an edit to the code installs nothing. */
@Injectable()
export class Layers {
  constructor(
    private readonly database: Database,
    private readonly sandbox: Sandbox,
    private readonly locks: LocksService,
    private readonly archives: Archives,
    @InjectRepository(Layer) private readonly layers: Repository<Layer>,
  ) {}

  async ensure(runtime: Runtime, lock: Lock | null, job: BuildJob): Promise<OpenLayer | null> {
    if (!lock) return null;
    const key = { lockDigest: lockDigestOf(lock), identity: await this.sandbox.identify(runtime) };
    const known = await this.claim(key);
    try {
      if (known) return await this.open(known);
    } catch (error) {
      if (!(error instanceof BlobLostError)) throw error;
    }
    const digest = await this.install(runtime, lock, job);
    await this.layers.upsert({ ...key, digest }, ['lockDigest', 'identity']);
    return this.open(digest);
  }

  /** Retention may have been removing it, so it counts only if it is still there once it is claimed. */
  private async claim(key: Pick<Layer, 'lockDigest' | 'identity'>): Promise<string | null> {
    const digest = (await this.layers.findOneBy(key))?.digest;
    if (!digest) return null;
    await claimBlob(this.database, IMAGE_PART, digest);
    return (await this.layers.existsBy({ ...key, digest })) ? digest : null;
  }

  private async open(digest: string): Promise<OpenLayer> {
    return { archive: await this.archives.open(digest), folder: await this.archives.unpack(digest) };
  }

  private install(runtime: Runtime, lock: Lock, job: BuildJob): Promise<string> {
    job.log(`Installing ${lock.packages.map(({ name, version }) => `${name} ${version}`).join(', ')}\n`);
    return this.locks.install(runtime, lock, (layer) => this.archives.store(layer), job);
  }
}
