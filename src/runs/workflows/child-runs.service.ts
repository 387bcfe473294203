import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { Database } from '../../platform/index.js';
import { SUMMARY_COLUMNS, type RunSummary } from '../run.entity.js';

/** The runs that a workflow's steps start. */
@Injectable()
export class ChildRunsService {
  private readonly byParent = new DataLoader<string, RunSummary[]>(
    async (parentIds) => {
      const children = await this.database.rows<RunSummary>(
        `select ${SUMMARY_COLUMNS} from pawl.agent_runs where parent_id = any($1) order by created_at`,
        [parentIds],
      );
      return parentIds.map((id) => children.filter(({ parentId }) => parentId === id));
    },
    { cache: false },
  );

  constructor(private readonly database: Database) {}

  /** For a run that the caller has already been allowed to see. */
  loadAll(parentId: string): Promise<RunSummary[]> {
    return this.byParent.load(parentId);
  }
}
