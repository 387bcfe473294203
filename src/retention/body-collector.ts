import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '../platform/database/index.js';
import { BlobStore, forgetBlobs, LOCK_BLOBS, READ_BLOBS } from '../platform/storage/index.js';
import {
  DELETE_SPARE_FILES,
  JOURNAL_BODY,
  READ_UNHELD_BODIES,
  READ_UNHELD_FILES,
  RUN_FILE,
} from '../runs/index.js';
import { READ_IDS_IN_TRIGGERS } from './needed.store.js';
import type { Pass } from './pass.js';
import type { GarbageReport } from './retention.graphql.js';

/** A run often attaches what it has downloaded, so one blob can be of both. */
const KINDS = [JOURNAL_BODY, RUN_FILE];

/** Removes the files, and the large bodies of calls, of runs that are gone. */
@Injectable()
export class BodyCollector {
  constructor(
    private readonly database: Database,
    private readonly store: BlobStore,
  ) {}

  async collect({ dryRun, signal }: Pass): Promise<Pick<GarbageReport, 'blobs' | 'bytes'>> {
    const report = { blobs: 0, bytes: 0 };
    if (!dryRun) await this.dropSpareFiles();
    const spare = await unheld(this.database, await this.database.rows(READ_BLOBS, { kinds: KINDS }));
    if (spare.length === 0) return report;
    const sizes = new Map<string, number>();
    for await (const { digest, bytes } of this.store.list()) sizes.set(digest, bytes);
    for (const digest of spare) {
      signal?.throwIfAborted();
      if (!dryRun && !(await this.database.transaction((tx) => this.remove(tx, digest)))) continue;
      report.blobs += Number(sizes.has(digest));
      report.bytes += sizes.get(digest) ?? 0;
    }
    return report;
  }

  private async dropSpareFiles(): Promise<void> {
    const named = (await this.database.rows(READ_IDS_IN_TRIGGERS)).map(({ id }) => id);
    await this.database.execute(DELETE_SPARE_FILES, { named });
  }

  /** False if a run has taken it up meanwhile. */
  private async remove(tx: Sql, digest: string): Promise<boolean> {
    const locked = await tx.rows(LOCK_BLOBS, { kinds: KINDS, digests: [digest] });
    if ((await unheld(tx, locked)).length === 0) return false;
    await this.store.remove(digest);
    await forgetBlobs(tx, [digest]);
    return true;
  }
}

async function unheld(sql: Sql, blobs: { digest: string }[]): Promise<string[]> {
  let digests = blobs.map(({ digest }) => digest);
  for (const read of [READ_UNHELD_BODIES, READ_UNHELD_FILES])
    digests = (await sql.rows(read, { digests })).map(({ digest }) => digest);
  return digests;
}
