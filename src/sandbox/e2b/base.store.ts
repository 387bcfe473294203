import { Injectable } from '@nestjs/common';
import { columnsOf, Database, statement } from '../../platform/database/index.js';
import { E2bBase } from './e2b-base.entity.js';

const USE = statement(
  `update pawl.e2b_bases set used_at = now() where name = :name returning snapshot_id`,
  columnsOf(E2bBase, 'snapshotId'),
);

const RECORD = statement(`
  insert into pawl.e2b_bases (name, snapshot_id) values (:name, :snapshotId)
  on conflict (name) do update set snapshot_id = excluded.snapshot_id, used_at = now()`);

const UNUSED = statement(
  `select snapshot_id from pawl.e2b_bases where used_at < now() - interval '7 days' order by used_at limit 20`,
  columnsOf(E2bBase, 'snapshotId'),
);

const FORGET = statement(`delete from pawl.e2b_bases where snapshot_id = :snapshotId`);

/** Which bases there are at E2B. All workers share it, so that one upload serves them all. */
export abstract class BaseRecords {
  /** Gives its snapshot's id, and notes that it is in use. */
  abstract use(name: string): Promise<string | undefined>;
  abstract record(name: string, snapshotId: string): Promise<void>;
  /** The ids of some that nothing has used for a week. */
  abstract unused(): Promise<string[]>;
  abstract forget(snapshotId: string): Promise<void>;
}

@Injectable()
export class BaseStore extends BaseRecords {
  constructor(private readonly database: Database) {
    super();
  }

  async use(name: string): Promise<string | undefined> {
    return (await this.database.row(USE, { name }))?.snapshotId;
  }

  async record(name: string, snapshotId: string): Promise<void> {
    await this.database.execute(RECORD, { name, snapshotId });
  }

  async unused(): Promise<string[]> {
    return (await this.database.rows(UNUSED, {})).map(({ snapshotId }) => snapshotId);
  }

  async forget(snapshotId: string): Promise<void> {
    await this.database.execute(FORGET, { snapshotId });
  }
}
