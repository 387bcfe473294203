import { Injectable } from '@nestjs/common';
import { BuildSandbox, LocksService, type BuildJob } from '../packages/index.js';
import {
  BlobLostError,
  canonicalJson,
  Database,
  DomainError,
  IntegerSetting,
  MIB,
  sha256,
} from '../platform/index.js';
import type { Lock, Runtime } from '../runtimes/index.js';
import { Sandbox } from '../sandbox/index.js';
import { Archives } from './archives.js';
import { Layer } from './layer.entity.js';

export class LayerSettings {
  @IntegerSetting('PAWL_MAX_LAYER_MIB') maxLayerMib = 2048;
}

export interface OpenLayer {
  digest: string;
  folder: string;
}

export const lockDigestOf = ({ packages, layout }: Lock): string =>
  sha256(canonicalJson({ packages, layout }));

/** Installs each lock once per interpreter, so that an edit to the code installs nothing. */
@Injectable()
export class Layers {
  constructor(
    private readonly database: Database,
    private readonly settings: LayerSettings,
    private readonly sandbox: Sandbox,
    private readonly buildSandbox: BuildSandbox,
    private readonly locks: LocksService,
    private readonly archives: Archives,
  ) {}

  async ensure(runtime: Runtime, lock: Lock | null, job: BuildJob): Promise<OpenLayer | null> {
    if (!lock) return null;
    const key = { lockDigest: lockDigestOf(lock), identity: await this.sandbox.identify(runtime) };
    const known = await this.database.orm.findOneBy(Layer, key);
    try {
      if (known) return await this.open(known.digest);
    } catch (error) {
      if (!(error instanceof BlobLostError)) throw error;
    }
    const digest = await this.install(runtime, lock, job);
    await this.database.orm.upsert(Layer, { ...key, digest }, ['lockDigest', 'identity']);
    return this.open(digest);
  }

  private async open(digest: string): Promise<OpenLayer> {
    return { digest, folder: await this.archives.open(digest) };
  }

  private install(runtime: Runtime, lock: Lock, job: BuildJob): Promise<string> {
    const { maxLayerMib } = this.settings;
    job.log(`Installing ${lock.packages.map(({ name, version }) => `${name} ${version}`).join(', ')}\n`);
    return this.buildSandbox.withWorkFolder(async (work) =>
      this.archives.store(await this.locks.install(runtime, lock, work, job), (bytes) => {
        if (bytes <= maxLayerMib * MIB) return;
        throw new DomainError(
          'LIMIT_EXCEEDED',
          `The installed packages are over the limit of ${maxLayerMib} MiB.`,
        );
      }),
    );
  }
}
