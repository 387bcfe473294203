import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/index.js';
import { lockRun } from '../attempts/parking.store.js';
import type { RunRow } from '../run.entity.js';
import { READ_ANCESTORS, READ_SPENDING, RESERVE, type Spending } from './family.store.js';

export type { Spending };

type Holder = Pick<RunRow, 'id' | 'attempt'>;

/** What a family has spent, and has set aside for the model calls that its runs have out on any worker. */
@Injectable()
export class FamilyBudgets {
  constructor(private readonly database: Database) {}

  /** A workflow's run has no agent. */
  async ancestorsOf({ lineage }: Pick<RunRow, 'lineage'>): Promise<{ id: string; agent: string | null }[]> {
    return lineage.length === 0 ? [] : this.database.rows(READ_ANCESTORS, { lineage });
  }

  /** `decide` sees the spending below each of `ids` while no relative can reserve. It gives what the run holds from now on, if that changes. */
  async reserve(run: Holder, ids: string[], decide: (spending: Spending[]) => number | null): Promise<void> {
    await this.database.transaction(async (tx) => {
      await lockRun(tx, run.id);
      const usd = decide(await tx.rows(READ_SPENDING, { ids }));
      if (usd !== null) await tx.execute(RESERVE, { ...run, usd });
    });
  }

  async lower(run: Holder, usd: number): Promise<void> {
    await this.database.execute(RESERVE, { ...run, usd });
  }
}
