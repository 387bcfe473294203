import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { SILENT_JOB } from '../packages/index.js';
import { BlobLostError, Database, decodeText, sha256, SingleFlight } from '../platform/index.js';
import { ENTRYPOINT, REQUIREMENTS_FILE, type Runtime } from '../runtimes/index.js';
import { Sandbox, type SandboxSpec } from '../sandbox/index.js';
import { LifecycleService, readContent, type PinnedRequirements, type Version } from '../versions/index.js';
import { Archives } from './archives.js';
import type { Source } from './builder.js';
import { ImageBuilder } from './image-builder.js';
import { parseImageRef } from './image-ref.js';
import { lockDigestOf } from './layers.js';

/** An image that is unpacked on this machine. */
export type Image = Pick<SandboxSpec, 'runtime' | 'code' | 'layer'> & { entry: string };

/** Gets images onto this machine. One that is gone, or is for another interpreter, is built again. */
@Injectable()
export class ImagesService {
  private readonly builtHere = new LRUCache<string, string>({ max: 10_000 });
  private readonly building = new SingleFlight<string>();

  constructor(
    private readonly database: Database,
    private readonly sandbox: Sandbox,
    private readonly lifecycle: LifecycleService,
    private readonly builder: ImageBuilder,
    private readonly archives: Archives,
  ) {}

  /** `requirements` are those that the run has pinned, which only a legacy version needs. */
  async open(
    { id, runtime, legacy, imageRef }: Pick<Version, 'id' | 'runtime' | 'legacy' | 'imageRef'>,
    requirements: PinnedRequirements | null,
  ): Promise<Image> {
    if (legacy) {
      const files = await this.lifecycle.filesOf(id);
      return this.openSingleFile(runtime, files.get(ENTRYPOINT[runtime]) ?? Buffer.alloc(0), requirements);
    }
    return this.openOrBuild(id, runtime, imageRef, async () => ({
      runtime,
      files: await this.lifecycle.filesOf(id),
      lock: await this.lifecycle.lockOf(id),
    }));
  }

  /** The legacy path: one file, with the requirements that its run has pinned. */
  openSingleFile(runtime: Runtime, code: Buffer, requirements: PinnedRequirements | null): Promise<Image> {
    const { fileDigest, lock = null } = requirements ?? {};
    const key = [runtime, sha256(code), fileDigest, lock && lockDigestOf(lock)].join(':');
    return this.openOrBuild(key, runtime, null, async () => {
      const entrypoint = ENTRYPOINT[runtime];
      const files = new Map<string, Buffer>([[entrypoint, Buffer.from(decodeText(code, entrypoint))]]);
      if (fileDigest) files.set(REQUIREMENTS_FILE[runtime], await readContent(this.database, fileDigest));
      return { runtime, files, lock };
    });
  }

  private async openOrBuild(
    key: string,
    runtime: Runtime,
    ref: string | null,
    source: () => Promise<Source>,
  ): Promise<Image> {
    const stored = await this.unpack(runtime, this.builtHere.get(key) ?? ref);
    if (stored) return stored;
    const rebuilt = await this.building.run(key, async () => this.builder.build(await source(), SILENT_JOB));
    this.builtHere.set(key, rebuilt);
    const image = await this.unpack(runtime, rebuilt);
    if (!image) throw new Error(`The image ${rebuilt} was lost as soon as it was built.`);
    return image;
  }

  private async unpack(runtime: Runtime, ref: string | null): Promise<Image | null> {
    const parts = parseImageRef(ref);
    if (parts?.identity !== (await this.sandbox.identify(runtime))) return null;
    try {
      const [code, layer] = await Promise.all([
        this.archives.open(parts.code),
        parts.layer && this.archives.open(parts.layer),
      ]);
      return { runtime, code, layer, entry: this.builder.compilers[runtime].entry };
    } catch (error) {
      if (error instanceof BlobLostError) return null;
      throw error;
    }
  }
}
