import { Injectable } from '@nestjs/common';
import { Database, prepared } from '../../platform/index.js';
import type { Claim } from '../../runs/index.js';

/** A step's run counts from the start of its workflow's. */
const OF_RUN = `select array(
    select target from pawl.revocations where environment = run.environment
      and lifted_at > coalesce((select created_at from pawl.agent_runs where id = run.parent_id), run.created_at)
  ) as targets from pawl.agent_runs as run where id = $1`;
const OF_ATTEMPT = prepared(`${OF_RUN} and attempt = $2 and status = 'RUNNING' and not cancel_requested`);

/** Revocations as runs meet them. They are read for each call, so one takes effect on every worker at once. */
@Injectable()
export class Revocations {
  constructor(private readonly database: Database) {}

  /** Null when the attempt may make no call at all: its run has been cancelled or taken over. */
  async bindingOn({ id, attempt }: Pick<Claim, 'id' | 'attempt'>): Promise<string[] | null> {
    return (await this.database.row<{ targets: string[] }>(OF_ATTEMPT, [id, attempt]))?.targets ?? null;
  }

  /** Those that a run will meet when it resumes. */
  async awaiting(runId: string): Promise<string[]> {
    return (await this.database.row<{ targets: string[] }>(OF_RUN, [runId]))?.targets ?? [];
  }
}
