import { Injectable } from '@nestjs/common';
import { authorize, recordChange, Scope, type Caller } from '../access/index.js';
import { AgentsService } from '../agents/index.js';
import { Gateway } from '../gateway/index.js';
import { Database } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { compare, errorOf, Player } from '../rehearsals/index.js';
import { RunsService, RunStatus, type Run } from '../runs/index.js';
import { SnapshotsService } from '../snapshots/index.js';
import { VersionsService } from '../versions/index.js';
import { LocalRunner } from './local-runner.js';
import { RUNS_LOCALLY } from './local-runs.service.js';
import type { Replayed, ReplayRequest } from './messages.js';
import type { Workstation } from './workstation.js';

export const REPLAYS_LOCALLY = [...RUNS_LOCALLY, Scope.READ];

/** Has a working copy play a recorded run. It is a rehearsal, so it can reach nothing but that run's journal. */
@Injectable()
export class LocalReplaysService {
  constructor(
    private readonly database: Database,
    private readonly agents: AgentsService,
    private readonly versions: VersionsService,
    private readonly runs: RunsService,
    private readonly snapshots: SnapshotsService,
    private readonly player: Player,
    private readonly gateway: Gateway,
    private readonly runner: LocalRunner,
  ) {}

  async replay(caller: Caller, request: ReplayRequest, station: Workstation): Promise<Replayed> {
    for (const scope of REPLAYS_LOCALLY) authorize(caller, scope);
    const recorded = await this.runs.get(caller, request.runId, Scope.READ);
    const { id, environment, agentId, versionId, snapshotDigest } = recorded;
    const agent = agentId === null ? null : await this.agents.loadSummary(agentId);
    if (!agent)
      throw notReplayable('It ran no code of an agent. For a workflow, name the run of one of its steps.');
    if (!recorded.finishedAt) throw notReplayable('It has not ended. Wait for it, or cancel it.');
    if (agent.runtime !== request.runtime)
      throw notReplayable(`It is a run of ${agent.name}, which is in another language than this folder.`);
    const change = {
      environment,
      action: 'run.replayed',
      subject: `run:${id}`,
      detail: { agent: agent.name },
    };
    await recordChange(this.database, caller, change);

    const version = versionId === null ? null : await this.versions.getById(versionId);
    const run = { ...recorded, agent, version, code: null, requirements: null, keyId: null };
    const take = await this.gateway.rehearse(
      {
        run,
        snapshot: snapshotDigest === null ? null : await this.snapshots.hydrate(snapshotDigest),
        shifts: version ? await this.player.shiftsFrom(version, request.scripts) : {},
        hurries: true,
        isLocal: true,
        signal: station.gone,
        log: () => undefined,
      },
      await this.runner.stage(run, request, station),
    );
    const { ending, stop, nearest, leftOut, answers } = take;
    const comparison = compare(recorded, take)?.reason ?? describeFailure(recorded, errorOf(take)?.message);
    return { ending, stop, nearest, leftOut, answers, comparison };
  }
}

const notReplayable = (cause: string): DomainError =>
  new DomainError('RUN_NOT_REPLAYABLE', `This run cannot be replayed. ${cause}`, { field: 'runId' });

function describeFailure({ error, status }: Run, message?: string): string {
  if (!error)
    return `It failed, and the run had ${status === RunStatus.SUCCEEDED ? 'succeeded' : 'been cancelled'}.`;
  return error.message === message
    ? 'It failed as the run had.'
    : `The run had failed with: ${error.message}`;
}
