import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../access/index.js';
import { AgentsService, assertNotArchived, type Agent } from '../agents/index.js';
import { Gateway } from '../gateway/index.js';
import { outlastOutage, Signals } from '../platform/database/index.js';
import { LogBuffer, MIB, repeat, withAbort } from '../platform/index.js';
import {
  AttemptsService,
  Endings,
  failed,
  LOCAL_HOLD_SECONDS,
  LocalDispatch,
  newsSignal,
  RunSettings,
  RunStatus,
  stopSignal,
  Waits,
  type ClaimedRun,
  type Ending,
} from '../runs/index.js';
import { ParamsReader } from '../versions/index.js';
import { LocalRunner } from './local-runner.js';
import type { RunRequest } from './messages.js';
import type { Workstation } from './workstation.js';

export const RUNS_LOCALLY = [Scope.DEPLOY, Scope.RUN];
const CANCELLED = { status: RunStatus.CANCELLED } as const;
const RENEW_MS = (LOCAL_HOLD_SECONDS * 1000) / 4;

/** Does for a run on an author's machine what a worker does for any other. It needs no queue and no sandbox. */
@Injectable()
export class LocalRunsService {
  constructor(
    private readonly signals: Signals,
    private readonly settings: RunSettings,
    private readonly agents: AgentsService,
    private readonly params: ParamsReader,
    private readonly dispatcher: LocalDispatch,
    private readonly attempts: AttemptsService,
    private readonly waits: Waits,
    private readonly endings: Endings,
    private readonly gateway: Gateway,
    private readonly runner: LocalRunner,
  ) {}

  /** Resolves once the run's own work has ended. If the workstation goes first, the run is cancelled. */
  async run(caller: Caller, request: RunRequest, station: Workstation): Promise<void> {
    for (const scope of RUNS_LOCALLY) authorize(caller, scope, request.environment);
    const { runtime, entrypoint } = request;
    const paramsSchema = await this.params.read(runtime, entrypoint.text, entrypoint.path);
    const agent = await this.agentOf(caller, request);
    const run = await this.dispatcher.dispatch(caller, agent, { ...request, paramsSchema });
    station.tell({ type: 'started', runId: run.id });
    if (station.gone.aborted) return this.endings.cancel(run);
    await withAbort(station.gone, async (stopping) => {
      const stopIfUnwanted = async (): Promise<void> => {
        if (!(await this.attempts.isWanted(run.id))) stopping.abort();
      };
      const unwatch = this.signals.watch(
        stopSignal(run.id),
        () => void stopIfUnwanted().catch(() => undefined),
      );
      const stopRenewing = repeat(RENEW_MS, () => this.keep(run.id).catch(() => undefined));
      try {
        await this.attend(run.id, request, station, stopping.signal);
      } finally {
        unwatch();
        await stopRenewing();
      }
    });
  }

  /** As at a first deploy, an agent that is new is created. */
  private async agentOf(caller: Caller, request: RunRequest): Promise<Agent> {
    const { environment, agent: name, runtime } = request;
    const agent =
      (await this.agents.find(caller, request, Scope.DEPLOY)) ??
      (await this.agents.create(caller, { environment, name, runtime }));
    assertNotArchived(agent);
    return agent;
  }

  /** It is never parked, so no alarm ends the approval that it was stopped at. */
  private async keep(id: string): Promise<void> {
    await this.dispatcher.renew(id);
    await this.waits.expire(id);
  }

  private async attend(
    id: string,
    request: RunRequest,
    station: Workstation,
    signal: AbortSignal,
  ): Promise<void> {
    let run: ClaimedRun | null = null;
    const log = new LogBuffer(this.settings.maxLogMib * MIB, (text) => this.attempts.log(run!, text));
    let ending: Ending = CANCELLED;
    try {
      while ((run = await this.attempts.claim(id))) {
        const assignment = { run, signal, log: log.write, stepAside: () => null };
        const work = await this.runner.stage(run, request, station);
        ending = await this.gateway.attend(assignment, work);
        if (ending.status !== RunStatus.SUSPENDED) break;
        station.tell({ type: 'suspended' });
        await this.whenSettled(run, ending.calls, signal);
      }
    } catch (error) {
      ending = signal.aborted
        ? CANCELLED
        : failed('PLATFORM_ERROR', 'The server failed. Its log has the cause.');
      if (!signal.aborted) throw error;
    } finally {
      const [claim, rest] = [run, await log.close()];
      if (claim) await outlastOutage(() => this.endings.finish(claim, ending, rest), station.gone);
    }
  }

  /** An HTTP client that times out on an approval stops its attempt, here as anywhere. */
  private async whenSettled(
    { id }: ClaimedRun,
    calls: readonly number[],
    signal: AbortSignal,
  ): Promise<void> {
    const read = async (): Promise<true | null> =>
      (await this.waits.outcomesOf(id, [...calls])).length > 0 || null;
    await this.signals.until(newsSignal(id), read, signal);
  }
}
