import { Injectable } from '@nestjs/common';
import { NIL } from 'uuid';
import { Database } from '../platform/index.js';
import { removeSnapshot, SNAPSHOT_SUBJECT } from '../snapshots/index.js';
import type { Pass } from './pass.js';
import type { GarbageReport } from './retention.graphql.js';
import { RetentionSettings } from './retention.settings.js';

const RUNS_PER_BATCH = 1000;

/** The runs that ended more than $1 days ago. The steps of a workflow go with it, and never before it. */
const EXPIRED_RUNS = `
  select id from pawl.agent_runs
  where $1 > 0 and parent_id is null and finished_at < now() - make_interval(days => $1)`;

/** The snapshots that no kept run names, and that no apply has made current or replaced in the last $2 days. */
const EXPIRED_SNAPSHOTS = `
  select digest from pawl.snapshots s where not exists (
    select from pawl.changes
    where environment = s.environment and subject = '${SNAPSHOT_SUBJECT}'
      and created_at > now() - make_interval(days => $2) and strpos(detail::text, s.digest) > 0)
  except select digest from pawl.current_snapshots
  except select distinct snapshot_digest from pawl.agent_runs run
         where not exists (select from (${EXPIRED_RUNS}) expired where expired.id = coalesce(run.parent_id, run.id))`;

/** Removes old runs and snapshots, if an operator has set a period for them. */
@Injectable()
export class HistoryCollector {
  constructor(
    private readonly database: Database,
    private readonly settings: RetentionSettings,
  ) {}

  async collect(pass: Pass): Promise<Pick<GarbageReport, 'runs' | 'snapshots'>> {
    const { keepRunDays, keepSnapshotDays } = this.settings;
    return {
      runs: keepRunDays > 0 ? await this.collectRuns(pass) : 0,
      snapshots: keepSnapshotDays > 0 ? await this.collectSnapshots(pass) : 0,
    };
  }

  private async collectRuns({ dryRun, signal }: Pass): Promise<number> {
    let count = 0;
    for (let after: string | undefined = NIL; after;) {
      signal?.throwIfAborted();
      const expired: { id: string }[] = await this.database.rows(
        `${EXPIRED_RUNS} and id > $2 order by id limit ${RUNS_PER_BATCH}`,
        [this.settings.keepRunDays, after],
      );
      const ids = expired.map(({ id }) => id);
      count += dryRun
        ? ids.length
        : await this.database.execute('delete from pawl.agent_runs where id = any($1)', [ids]);
      after = ids[RUNS_PER_BATCH - 1];
    }
    return count;
  }

  private async collectSnapshots({ dryRun, signal }: Pass): Promise<number> {
    const periods = [this.settings.keepRunDays, this.settings.keepSnapshotDays];
    const expired = await this.database.rows<{ digest: string }>(EXPIRED_SNAPSHOTS, periods);
    if (dryRun) return expired.length;
    let count = 0;
    for (const { digest } of expired) {
      signal?.throwIfAborted();
      if (await removeSnapshot(this.database, digest)) count++;
    }
    return count;
  }
}
