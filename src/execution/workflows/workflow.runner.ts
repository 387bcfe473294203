import { Injectable } from '@nestjs/common';
import { Gateway, type Assignment } from '../../gateway/index.js';
import { DomainError } from '../../platform/index.js';
import { ChildRunsService, failed, RunSettings, RunStatus, type Ending } from '../../runs/index.js';
import { ModelLoopRunner } from './model-loop.runner.js';
import { Walk } from './walk.js';

/** Takes a workflow's run as far as it can go without waiting. */
@Injectable()
export class WorkflowRunner {
  constructor(
    private readonly settings: RunSettings,
    private readonly gateway: Gateway,
    private readonly children: ChildRunsService,
    private readonly loops: ModelLoopRunner,
  ) {}

  async run(assignment: Assignment): Promise<Ending> {
    const { run } = assignment;
    const results = run.attempt === 1 ? [] : await this.children.resultsOf(run.id);
    let walk: Walk | undefined;
    const ending = await this.gateway.attend(assignment, async (attempt) => {
      const { settings, children, loops } = this;
      try {
        walk = new Walk(run, attempt, results, { settings, children, loops });
        return await walk.toTheEnd();
      } catch (error) {
        if (error instanceof DomainError) return failed(error.code, error.message);
        throw error;
      }
    });
    if (ending.status !== RunStatus.FAILED || !walk?.at) return ending;
    return failed(ending.error.code, `Step "${walk.at}": ${ending.error.message}`);
  }
}
