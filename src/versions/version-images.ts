import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '../platform/index.js';
import { ActivationsService, type Decider, type Moved } from './activations.service.js';
import type { Version } from './version.entity.js';

const LOCK = `hashtext('pawl.images')`;

/**
 * A build may come to use any blob, and says which only when it ends. So a statement that announces a build takes
 * this lock, and retention removes blobs only while it has the lock to itself and no build is announced.
 */
export const ANNOUNCES_BUILD = `pg_advisory_xact_lock_shared(${LOCK})`;

/** Takes an image from a built version, and gives it back. */
@Injectable()
export class VersionImages {
  constructor(
    private readonly database: Database,
    private readonly activations: ActivationsService,
  ) {}

  /** True when no build is in flight. None can begin until the transaction ends. */
  async holdBuilds(tx: Sql): Promise<boolean> {
    if (!(await tx.execute(`select where pg_try_advisory_xact_lock(${LOCK})`))) return false;
    const inFlight = await tx.execute(
      `select from pawl.agent_versions where state = 'BUILDING' or rebuild_deadline > now() limit 1`,
    );
    return inFlight === 0;
  }

  /** Locks those of the versions that nothing is binding or serving at this moment. */
  async lockIdle(tx: Sql, versionIds: string[]): Promise<Set<string>> {
    const locked = await tx.rows<{ id: string }>(
      'select id from pawl.agent_versions where id = any($1) for update skip locked',
      [versionIds],
    );
    return new Set(locked.map(({ id }) => id));
  }

  async forget(tx: Sql, versionIds: string[]): Promise<void> {
    await tx.execute('update pawl.agent_versions set image_ref = null where id = any($1)', [versionIds]);
  }

  /** The image and the pointer commit together, so retention never sees the one without the other. */
  async rebuildAndRollBack(
    version: Version,
    by: Decider,
    withinSeconds: number,
    build: () => Promise<string>,
  ): Promise<Moved> {
    await this.database.execute(
      `update pawl.agent_versions set rebuild_deadline = now() + make_interval(secs => $2)
       where id = (select $1::uuid from ${ANNOUNCES_BUILD})`,
      [version.id, withinSeconds],
    );
    const end = (sql: Sql, imageRef: string | null): Promise<number> =>
      sql.execute(
        'update pawl.agent_versions set image_ref = coalesce($2, image_ref), rebuild_deadline = null where id = $1',
        [version.id, imageRef],
      );
    const imageRef = await build().catch(async (error: unknown) => {
      await end(this.database, null);
      throw error;
    });
    return this.database.transaction(async (tx) => {
      await end(tx, imageRef);
      return this.activations.rollBack(version, by, tx);
    });
  }
}
