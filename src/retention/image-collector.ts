import { Injectable } from '@nestjs/common';
import { forgetLayers, IMAGE_PART } from '../builds/index.js';
import { Database, type Sql } from '../platform/database/index.js';
import { BlobStore, forgetBlobs, LOCK_BLOBS, READ_BLOBS } from '../platform/storage/index.js';
import { VersionImages } from '../versions/index.js';
import { findSpareBlobs, READ_SPARE_IMAGES, type SpareImage } from './needed.store.js';
import type { Pass } from './pass.js';
import type { GarbageReport } from './retention.graphql.js';
import { RetentionSettings } from './retention.settings.js';

type Report = Pick<GarbageReport, 'images' | 'blobs' | 'bytes' | 'deferred'>;
type Swept = { removed: string[]; deferred: boolean };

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

  async collect({ dryRun, signal }: Pass): Promise<Report> {
    const found = await this.database.rows(READ_SPARE_IMAGES, this.settings);
    const spare =
      dryRun || found.length === 0 ? found : await this.database.transaction((tx) => this.forget(tx, found));
    const buildingSince = await this.images.buildingSince();
    const freed = new Set(spare.flatMap(({ imageRef }) => imageRef.split(':')));
    const due = (await this.database.rows(READ_BLOBS, { kinds: [IMAGE_PART] })).filter(
      ({ digest, claimedAt }) => freed.has(digest) || Date.now() - claimedAt.getTime() > UNNAMED_GRACE_MS,
    );
    const digests = await findSpareBlobs(this.database, due, dryRun ? idsOf(spare) : []);
    const stored = new Map<string, number>();
    for await (const { digest, bytes } of this.store.list()) stored.set(digest, bytes);
    const { removed, deferred } = dryRun
      ? { removed: digests, deferred: false }
      : await this.sweep(digests, buildingSince, signal);
    const sizes = removed.flatMap((digest) => stored.get(digest) ?? []);
    return { images: spare.length, blobs: sizes.length, bytes: sizes.reduce((a, b) => a + b, 0), deferred };
  }

  /** Whatever binds or serves a version locks its row first. So it is either skipped here, or seen by the second look. */
  private async forget(tx: Sql, found: SpareImage[]): Promise<SpareImage[]> {
    const locked = await this.images.lockIdle(tx, idsOf(found));
    const spare = (await tx.rows(READ_SPARE_IMAGES, this.settings)).filter(({ id }) => locked.has(id));
    await this.images.forget(tx, idsOf(spare));
    return spare;
  }

  private async sweep(digests: string[], buildingSince: Date, signal?: AbortSignal): Promise<Swept> {
    const swept: Swept = { removed: [], deferred: false };
    for (let start = 0; start < digests.length; start += BLOBS_PER_BATCH) {
      signal?.throwIfAborted();
      const batch = { kinds: [IMAGE_PART], digests: digests.slice(start, start + BLOBS_PER_BATCH) };
      const results = await this.database.transaction(async (tx) => {
        const locked = await tx.rows(LOCK_BLOBS, batch);
        // A claim that is older than every build in flight was made by one that has ended.
        const unclaimed = locked.filter(({ claimedAt }) => claimedAt < buildingSince);
        swept.deferred ||= unclaimed.length < locked.length;
        return this.remove(tx, await findSpareBlobs(tx, unclaimed));
      });
      swept.removed.push(...results.map(valueOf));
    }
    return swept;
  }

  /** It commits even if the store fails: a row that outlived its blob would let a build name a layer that is gone. */
  private async remove(tx: Sql, digests: string[]): Promise<PromiseSettledResult<string>[]> {
    await forgetLayers(tx, digests);
    const results = await Promise.allSettled(
      digests.map((digest) => this.store.remove(digest).then(() => digest)),
    );
    await forgetBlobs(tx, results.filter(({ status }) => status === 'fulfilled').map(valueOf));
    return results;
  }
}

const idsOf = (images: SpareImage[]): string[] => images.map(({ id }) => id);

function valueOf<T>(result: PromiseSettledResult<T>): T {
  if (result.status === 'rejected') throw result.reason;
  return result.value;
}
