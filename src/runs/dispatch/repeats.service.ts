import { Injectable } from '@nestjs/common';
import { ownNameOf, recordChange, Scope, type Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { Database } from '../../platform/database/index.js';
import { DomainError } from '../../platform/index.js';
import { RunStatus, type Run } from '../run.entity.js';
import { RunsService } from '../runs.service.js';

/** The other way on from a suspension, or from a failure: a new run, on what is current now. */
@Injectable()
export class RepeatsService {
  constructor(
    private readonly database: Database,
    private readonly agents: AgentsService,
    private readonly runs: RunsService,
  ) {}

  /** Nothing is replayed, so side effects happen again. A suspended run is cancelled, lest both be approved. */
  async repeat(caller: Caller, id: string): Promise<Run> {
    const old = await this.runs.get(caller, id, Scope.RUN);
    const { environment, params, status, parentId } = old;
    if (parentId !== null) {
      throw new DomainError('RUN_IS_A_STEP', `This is a child of run ${parentId}. Run that one again.`, {
        field: 'id',
      });
    }
    // A new run would be the deployed code, on the real state and in the real session.
    if (old.local) {
      throw new DomainError('RUN_IS_LOCAL', 'This was a local run. Start it again with `pawl run --local`.', {
        field: 'id',
      });
    }
    if (status === RunStatus.QUEUED || status === RunStatus.RUNNING) {
      throw new DomainError('RUN_ACTIVE', 'This run is still at work. Wait for it, or cancel it first.', {
        field: 'id',
      });
    }
    const agent = old.agentId && (await this.agents.load(old.agentId));
    const subject = agent
      ? { agent: agent.name, session: ownNameOf(caller, old.session) }
      : { workflow: old.workflow };
    // The new run comes first, so that the old one is kept if the current version refuses its params.
    const run = await this.runs.dispatch(caller, { environment, params, ...subject });
    const detail = { runId: run.id, repeats: old.id };
    await recordChange(this.database, caller, {
      environment,
      action: 'run.repeated',
      subject: `run:${old.id}`,
      detail,
    });
    if (status === RunStatus.SUSPENDED) await this.runs.cancel(caller, old.id);
    return run;
  }
}
