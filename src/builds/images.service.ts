import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import { PackageSettings } from '../packages/index.js';
import { Database } from '../platform/database/index.js';
import { decodeText, DomainError, sha256 } from '../platform/index.js';
import type { WithoutSlot } from '../platform/queue/index.js';
import { BlobLostError, SingleFlight } from '../platform/storage/index.js';
import { ENTRYPOINT, REQUIREMENTS_FILE, type Runtime } from '../runtimes/index.js';
import { PRELOAD_FILE, Sandbox, type Preload, type SandboxSpec } from '../sandbox/index.js';
import { LifecycleService, readContent, type PinnedRequirements, type Version } from '../versions/index.js';
import { Archives } from './archives.js';
import { singleFile, type CheckedVersion } from './builder.js';
import { parseImageRef } from './image-ref.js';
import { lockDigestOf } from './layers.js';
import { Rebuilds } from './rebuilds.js';

/** An image that a sandbox can be given. */
export type Image = Pick<SandboxSpec, 'runtime' | 'code' | 'layer'> & { entry: string };

/** Gets images onto this machine. One that is gone, or is for another interpreter, is built again here. */
@Injectable()
export class ImagesService {
  private readonly builtHere = new LRUCache<string, string>({ max: 10_000 });
  private readonly entries = new LRUCache<string, string>({ max: 10_000 });
  private readonly building = new SingleFlight<string>();
  /** Apart from the deploys' slots, so that no single file waits for a slow deploy. */
  private readonly limit: LimitFunction;

  constructor(
    private readonly database: Database,
    private readonly sandbox: Sandbox,
    private readonly lifecycle: LifecycleService,
    private readonly archives: Archives,
    private readonly rebuilds: Rebuilds,
    settings: PackageSettings,
  ) {
    this.limit = pLimit(settings.buildSlots);
  }

  /** `requirements` are those that the run has pinned, which only a legacy version needs. */
  async open(
    { id, runtime, legacy, imageRef }: Pick<Version, 'id' | 'runtime' | 'legacy' | 'imageRef'>,
    requirements: PinnedRequirements | null,
    withoutSlot: WithoutSlot,
  ): Promise<Image> {
    if (!legacy)
      return this.openOrBuild(id, runtime, imageRef, withoutSlot, () => this.rebuilds.sourceOf(id));
    const code = (await this.lifecycle.filesOf(id)).get(ENTRYPOINT[runtime]) ?? Buffer.alloc(0);
    return this.openSingleFile(runtime, code, requirements, withoutSlot);
  }

  /** The legacy path: one file, with the requirements that its run has pinned. */
  openSingleFile(
    runtime: Runtime,
    code: Buffer,
    requirements: PinnedRequirements | null,
    withoutSlot: WithoutSlot = (work) => work,
  ): Promise<Image> {
    const { fileDigest, lock = null } = requirements ?? {};
    const key = [runtime, sha256(code), fileDigest, lock && lockDigestOf(lock)].join(':');
    return this.openOrBuild(key, runtime, null, withoutSlot, async () => {
      const entrypoint = ENTRYPOINT[runtime];
      const files = new Map<string, Buffer>([[entrypoint, Buffer.from(decodeText(code, entrypoint))]]);
      if (fileDigest) files.set(REQUIREMENTS_FILE[runtime], await readContent(this.database, fileDigest));
      return singleFile(runtime, files, lock);
    });
  }

  /** The script that starts an image. Null if this machine cannot have it without a build. */
  async scriptOf({
    runtime,
    imageRef,
  }: Pick<Version, 'runtime' | 'imageRef'>): Promise<{ entry: string; text: string } | null> {
    const image = await this.unpack(runtime, imageRef);
    if (!image) return null;
    const { entry, code } = image;
    return { entry, text: await readFile(join(await this.archives.unpack(code.digest), entry), 'utf8') };
  }

  private async openOrBuild(
    key: string,
    runtime: Runtime,
    ref: string | null,
    withoutSlot: WithoutSlot,
    source: () => Promise<CheckedVersion>,
  ): Promise<Image> {
    const stored = await this.unpack(runtime, this.builtHere.get(key) ?? ref);
    if (stored) return stored;
    const build = async (): Promise<string> => {
      const built = await this.rebuilds.build(await source());
      if (!parseImageRef(built))
        throw new DomainError(
          'BUILD_FAILED',
          `The image "${built}" is not from Pawl's own builder, and cannot run.`,
        );
      this.builtHere.set(key, built);
      return built;
    };
    const rebuilt = await withoutSlot(this.building.run(key, () => this.limit(build)));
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
        parts.layer === null ? null : this.archives.open(parts.layer),
      ]);
      return { runtime, code, layer, entry: await this.entryOf(parts.code) };
    } catch (error) {
      if (error instanceof BlobLostError) return null;
      throw error;
    }
  }

  /** Compiled code says which of its scripts starts it. */
  private async entryOf(code: string): Promise<string> {
    const known = this.entries.get(code);
    if (known) return known;
    const preload = await readFile(join(await this.archives.unpack(code), PRELOAD_FILE), 'utf8');
    const { entry } = JSON.parse(preload) as Preload;
    this.entries.set(code, entry);
    return entry;
  }
}
