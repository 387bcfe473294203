import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import type { Agent } from '../../agents/index.js';
import { FlagsService, VERSIONED_DISPATCH } from '../../flags/index.js';
import { Database } from '../../platform/database/index.js';
import { assertValid } from '../../platform/index.js';
import { Queue } from '../../platform/queue/index.js';
import { SnapshotsService } from '../../snapshots/index.js';
import type { ParamsSchema } from '../../versions/index.js';
import { failed } from '../attempts/ending.js';
import { Endings } from '../attempts/endings.js';
import type { Run } from '../run.entity.js';
import { RunDispatchInput } from '../run.graphql.js';
import { RunSettings } from '../runs.settings.js';
import { Delegates } from '../workflows/delegates.js';
import { READ_LAPSED, RENEW_HOLD } from './local-run.store.js';
import { NewRuns } from './new-runs.js';
import { paramsFor, readParams } from './run-params.js';

export const LOCAL_HOLD_SECONDS = 60;

export interface LocalRequest extends Pick<RunDispatchInput, 'params' | 'session'> {
  /** As the working copy declares them. */
  paramsSchema: ParamsSchema;
}

/** Creates runs whose code is on an author's machine. Such a run has no job, so a server holds it instead of a worker. */
@Injectable()
export class LocalDispatch implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: RunSettings,
    private readonly flags: FlagsService,
    private readonly snapshots: SnapshotsService,
    private readonly delegates: Delegates,
    private readonly newRuns: NewRuns,
    private readonly endings: Endings,
  ) {}

  onModuleInit(): void {
    this.queue.every(LOCAL_HOLD_SECONDS, 'end-local-runs', () => this.endLapsed());
  }

  /** The caller has been checked already. The agents that it may start are bound to their serving code. */
  async dispatch(caller: Caller, agent: Agent, request: LocalRequest): Promise<Run> {
    const { id: agentId, name, environment } = agent;
    assertValid(RunDispatchInput, { session: request.session });
    const params = readParams(request.params, this.settings.maxParamsMib);
    const binding = { agentId, versionId: null, code: null, paramsSchema: request.paramsSchema };
    const versioned = await this.flags.isEnabled(VERSIONED_DISPATCH);
    return this.snapshots.pinning(environment, async (pinned) => {
      const reachable = await this.delegates.bind(environment, pinned, new Map([[name, null]]), versioned);
      return this.newRuns.create(this.database, {
        environment,
        createdBy: caller.actor,
        binding,
        bindings: [...reachable.values()],
        snapshotDigest: pinned?.snapshot.digest ?? null,
        params: await paramsFor(name, binding, pinned, params),
        session: request.session ?? undefined,
        heldSeconds: LOCAL_HOLD_SECONDS,
      });
    });
  }

  async renew(id: string): Promise<void> {
    await this.database.execute(RENEW_HOLD, { id, seconds: LOCAL_HOLD_SECONDS });
  }

  /** Ends those whose server has gone. */
  async endLapsed(): Promise<void> {
    for (const run of await this.database.rows(READ_LAPSED, {}))
      await (run.attempt === 0
        ? this.endings.cancel(run)
        : this.endings.finish(
            run,
            failed('PLATFORM_ERROR', 'The server that hosted this local run has gone.'),
          ));
  }
}
