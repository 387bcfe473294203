import { Injectable } from '@nestjs/common';
import { dropSpentClaims, lockUnclaimed } from '../builds/index.js';
import { BlobLostError, BlobStore, Database, type Sql } from '../platform/index.js';
import { VersionImages } from '../versions/index.js';
import { findSpareBlobs, findSpareImages, type SpareImage } from './needed.js';
import type { Pass } from './pass.js';
import type { GarbageReport } from './retention.graphql.js';
import { RetentionSettings } from './retention.settings.js';

type Report = Pick<GarbageReport, 'images' | 'blobs' | 'bytes' | 'deferred'>;

/** A blob that no version has named may be a single-file run's image, which is worth keeping for a while. */
const UNNAMED_GRACE_MS = 86_400_000;
/** A build that needs one of them waits while its batch is removed. */
const BLOBS_PER_BATCH = 200;

/** Takes the images from versions that have no need of them, and then removes the blobs that no image holds. */
@Injectable()
export class ImageCollector {
  constructor(
    private readonly database: Database,
    private readonly settings: RetentionSettings,
    private readonly images: VersionImages,
    private readonly store: BlobStore,
  ) {}

  async collect(pass: Pass): Promise<Report> {
    const found = await findSpareImages(this.database, this.settings.keepVersions);
    const spare =
      pass.dryRun || found.length === 0
        ? found
        : await this.database.transaction((tx) => this.forget(tx, found));
    const sizes = await this.findBlobs(spare, pass);
    const digests = [...sizes.keys()];
    const { removed, deferred } = pass.dryRun
      ? { removed: digests, deferred: false }
      : await this.sweep(digests, pass);
    const bytes = removed.reduce((sum, digest) => sum + (sizes.get(digest) ?? 0), 0);
    return { images: spare.length, blobs: removed.length, bytes, deferred };
  }

  /** Whatever binds or serves a version locks its row first. So it is either skipped here, or seen by the second look. */
  private async forget(tx: Sql, found: SpareImage[]): Promise<SpareImage[]> {
    const locked = await this.images.lockIdle(tx, idsOf(found));
    const spare = (await findSpareImages(tx, this.settings.keepVersions)).filter(({ id }) => locked.has(id));
    await this.images.forget(tx, idsOf(spare));
    return spare;
  }

  /** The size of each blob that can go. */
  private async findBlobs(spare: SpareImage[], { dryRun }: Pass): Promise<Map<string, number>> {
    const freed = new Set(spare.flatMap(({ imageRef }) => imageRef.split(':')));
    const listed = new Map<string, number>();
    for await (const { digest, bytes, modifiedAt } of this.store.list()) {
      if (freed.has(digest) || Date.now() - modifiedAt.getTime() > UNNAMED_GRACE_MS)
        listed.set(digest, bytes);
    }
    const sizes = new Map<string, number>();
    for (const digest of await findSpareBlobs(
      this.database,
      [...listed.keys()],
      dryRun ? idsOf(spare) : [],
    )) {
      if (freed.has(digest) || (await this.isImagePart(digest))) sizes.set(digest, listed.get(digest) ?? 0);
    }
    return sizes;
  }

  /** Those are plain tar archives. A package's file, which is stored before its row and cannot be rebuilt, is not. */
  private async isImagePart(digest: string): Promise<boolean> {
    try {
      for await (const start of this.store.read(digest))
        return start.toString('latin1', 257, 262) === 'ustar';
    } catch (error) {
      if (!(error instanceof BlobLostError)) throw error;
    }
    return false;
  }

  private async sweep(
    digests: string[],
    { signal }: Pass,
  ): Promise<{ removed: string[]; deferred: boolean }> {
    await dropSpentClaims(this.database);
    const removed: string[] = [];
    let deferred = false;
    for (let start = 0; start < digests.length; start += BLOBS_PER_BATCH) {
      signal?.throwIfAborted();
      const batch = digests.slice(start, start + BLOBS_PER_BATCH);
      const results = await this.database.transaction(async (tx) => {
        const unclaimed = await lockUnclaimed(tx, batch);
        deferred ||= unclaimed.length < batch.length;
        return this.remove(tx, unclaimed);
      });
      removed.push(...results.map(valueOf));
    }
    return { removed, deferred };
  }

  private async remove(tx: Sql, candidates: string[]): Promise<PromiseSettledResult<string>[]> {
    const digests = await findSpareBlobs(tx, candidates, []);
    // This commits even if the store fails: a row that outlived its blob would let a build name a layer that is gone.
    await tx.execute('delete from pawl.layers where digest = any($1)', [digests]);
    return Promise.allSettled(digests.map((digest) => this.store.remove(digest).then(() => digest)));
  }
}

const idsOf = (images: SpareImage[]): string[] => images.map(({ id }) => id);

function valueOf<T>(result: PromiseSettledResult<T>): T {
  if (result.status === 'rejected') throw result.reason;
  return result.value;
}
