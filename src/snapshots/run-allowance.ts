import { Injectable } from '@nestjs/common';
import type { Fault } from '../platform/index.js';
import { hostedAgentOf, type ProjectGraph } from '../projects/index.js';
import { RunAllowanceSettings } from './run-allowance.settings.js';

/** A time limit, and where it is set. */
export interface AllowedTime {
  seconds: number;
  source: string;
}

/** The time and memory that a run gets: the default, or what its Agent asks for, up to the operator's ceilings. */
@Injectable()
export class RunAllowance {
  private readonly maxSeconds: number;
  private readonly maxMib: number;

  constructor(private readonly settings: RunAllowanceSettings) {
    this.maxSeconds = Math.max(settings.timeoutSeconds, settings.maxTimeoutSeconds);
    this.maxMib = Math.max(settings.memoryMib, settings.maxMemoryMib);
  }

  /** A workflow's model loops run inside its own run, so the time of the long ones comes on top of the default. */
  timeOf(graph: ProjectGraph | undefined, run: { agent?: string; workflow: string | null }): AllowedTime {
    const usual = { seconds: this.settings.timeoutSeconds, source: 'PAWL_RUN_TIMEOUT_SECONDS' };
    if (!graph) return usual;
    if (run.agent !== undefined) {
      const seconds = hostedAgentOf(graph, run.agent)?.constraints.timeoutSeconds;
      if (seconds === undefined) return usual;
      return seconds > this.maxSeconds
        ? { seconds: this.maxSeconds, source: 'PAWL_MAX_RUN_TIMEOUT_SECONDS' }
        : { seconds, source: 'constraints.timeoutSeconds' };
    }
    for (const { agent = '' } of graph.workflows[run.workflow ?? '']?.steps ?? []) {
      const seconds = hostedAgentOf(graph, agent)
        ? 0
        : (graph.agents[agent]?.constraints.timeoutSeconds ?? 0);
      if (seconds > this.settings.timeoutSeconds) usual.seconds += Math.min(seconds, this.maxSeconds);
    }
    return usual;
  }

  memoryOf(graph: ProjectGraph | undefined, agent: string): { mib: number; isRaised: boolean } {
    const { memoryMib } = this.settings;
    const mib = Math.min(
      (graph && hostedAgentOf(graph, agent)?.constraints.memoryMib) ?? memoryMib,
      this.maxMib,
    );
    return { mib, isRaised: mib > memoryMib };
  }

  /** What a project asks for that no run would get. */
  findFaults({ agents }: Pick<ProjectGraph, 'agents'>): Fault[] {
    return Object.entries(agents).flatMap(([name, { constraints, instructions }]) => {
      const { timeoutSeconds = 0, memoryMib = 0 } = constraints;
      const past = (ceiling: number, setting: string): string =>
        `, over this installation's ceiling of ${ceiling}. Lower it, or have an operator raise ${setting}.`;
      const problems = [
        timeoutSeconds > this.maxSeconds &&
          `timeoutSeconds: ${timeoutSeconds}${past(this.maxSeconds, 'PAWL_MAX_RUN_TIMEOUT_SECONDS')}`,
        memoryMib > this.maxMib && `memoryMib: ${memoryMib}${past(this.maxMib, 'PAWL_MAX_RUN_MEMORY_MIB')}`,
        memoryMib > 0 &&
          instructions !== undefined &&
          'memoryMib, but a model loop has no sandbox. Remove it.',
      ];
      return problems.flatMap((problem) =>
        problem ? { code: 'LIMIT_EXCEEDED', message: `Agent "${name}" has ${problem}` } : [],
      );
    });
  }
}
