import { Injectable } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { DomainError } from '../../platform/index.js';
import { hostedAgentOf, policyOf, type ProjectGraph } from '../../projects/index.js';
import { RunsService, type RunSummary } from '../../runs/index.js';
import { SnapshotsService } from '../../snapshots/index.js';

/** Holds `approvals.requireSecondKey`, as the run's own snapshot has it. */
@Injectable()
export class SecondKey {
  constructor(
    private readonly agents: AgentsService,
    private readonly runs: RunsService,
    private readonly snapshots: SnapshotsService,
  ) {}

  /** The policy of any run above counts too, or an agent could escape its own by starting a child. */
  async check({ actor, keyId }: Caller, runId: string): Promise<void> {
    const run = await this.runs.loadSummary(runId);
    if (!run?.snapshotDigest) return;
    const starters = [run.createdBy, ...(await this.runs.sponsorsOf(run))];
    if (!starters.some((starter) => starter === actor || starter === keyId)) return;
    const { graph } = await this.snapshots.hydrate(run.snapshotDigest);
    for (const id of [...run.lineage, run.id]) {
      const member = await this.runs.loadSummary(id);
      const specs = member ? await this.specsOf(graph, member) : [];
      if (!specs.some((spec) => spec && policyOf(graph, spec)?.approvals.requireSecondKey)) continue;
      throw new DomainError(
        'SECOND_KEY_REQUIRED',
        'This key started the run, or set its trigger, and the policy leaves the decision to another key.',
        { field: 'id' },
      );
    }
  }

  /** A model loop has no agent's record, so its step names it. */
  private async specsOf(
    graph: ProjectGraph,
    { agentId, workflow, step }: RunSummary,
  ): Promise<({ policy?: string } | null | undefined)[]> {
    const flow = workflow === null ? undefined : graph.workflows[workflow];
    const agent = agentId === null ? null : await this.agents.loadSummary(agentId);
    if (agent) return [flow, hostedAgentOf(graph, agent.name)];
    const loop = flow?.steps.find(({ id }) => id === step)?.agent;
    return [flow, loop === undefined ? null : graph.agents[loop]];
  }
}
