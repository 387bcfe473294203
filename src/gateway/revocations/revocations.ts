import { Injectable } from '@nestjs/common';
import { Database, prepared } from '../../platform/index.js';
import type { Claim } from '../../runs/index.js';

const BINDING_ON = prepared(
  `select array(select target from pawl.revocations where environment = run.environment and lifted_at > run.created_at) as targets
   from pawl.agent_runs as run where id = $1 and attempt = $2 and status = 'RUNNING' and not cancel_requested`,
);

/** Revocations as runs meet them. They are read for each call, so one takes effect on every worker at once. */
@Injectable()
export class Revocations {
  constructor(private readonly database: Database) {}

  /** Null when the attempt may make no call at all: its run has been cancelled or taken over. */
  async bindingOn({ id, attempt }: Pick<Claim, 'id' | 'attempt'>): Promise<string[] | null> {
    return (await this.database.row<{ targets: string[] }>(BINDING_ON, [id, attempt]))?.targets ?? null;
  }

  /** Those that a run will meet when it resumes. */
  async awaiting(runId: string): Promise<string[]> {
    const rows = await this.database.rows<{ target: string }>(
      `select target from pawl.revocations join pawl.agent_runs as run using (environment)
       where run.id = $1 and lifted_at > run.created_at`,
      [runId],
    );
    return rows.map(({ target }) => target);
  }
}
