import type { Attempt } from '../../gateway/index.js';
import { DomainError, isRecord, type Json, type JsonObject } from '../../platform/index.js';
import {
  hostedAgentOf,
  isModelLoop,
  policyOf,
  referencesIn,
  tableOf,
  type Hydrated,
  type Step,
  type Workflow,
} from '../../projects/index.js';
import {
  fillReferences,
  RunStatus,
  type ChildRunsService,
  type Ending,
  type Run,
  type RunSettings,
  type StepRun,
} from '../../runs/index.js';
import { isStructured } from './answer.js';
import type { ModelLoopRunner } from './model-loop.runner.js';

/** No call of the workflow's own waits. Its child's end queues the next attempt. */
const AT_A_CHILD: Ending = { status: RunStatus.SUSPENDED, calls: [] };

interface Services {
  settings: RunSettings;
  children: ChildRunsService;
  loops: ModelLoopRunner;
}

/** One attempt's way through the steps. It starts at the first: the journal and the children answer for what is done. */
export class Walk {
  /** The step that is under way. */
  at: string | null = null;

  private readonly pinned: Hydrated;
  private readonly workflow: Workflow;
  private readonly outputs = tableOf<{ output: Json }>([]);
  private readonly results: Map<string | null, StepRun>;

  constructor(
    private readonly run: Run,
    private readonly attempt: Attempt,
    results: StepRun[],
    private readonly services: Services,
  ) {
    const workflow = attempt.snapshot?.graph.workflows[run.workflow ?? ''];
    if (!attempt.snapshot || !workflow)
      throw new DomainError('SNAPSHOT_UNREADABLE', `Its snapshot has no workflow "${run.workflow}".`);
    this.pinned = attempt.snapshot;
    this.workflow = workflow;
    this.results = new Map(results.map((result) => [result.step, result]));
  }

  async toTheEnd(): Promise<Ending> {
    await this.readOutputs();
    for (const step of this.workflow.steps) {
      this.at = step.id;
      const result = this.results.get(step.id);
      if (result && !result.finishedAt) return AT_A_CHILD;
      if (result) {
        this.check(step.id, result);
        continue;
      }
      const taken = await this.take(step);
      if (!taken) return AT_A_CHILD;
      this.outputs[step.id] = taken;
    }
    this.at = null;
    return { status: RunStatus.SUCCEEDED, output: this.fill(this.workflow.output?.value ?? null) };
  }

  /** Only those that this attempt can need, or each child's end would read every earlier child's output. */
  private async readOutputs(): Promise<void> {
    const { steps, output } = this.workflow;
    const latest = steps.findLast(({ id }) => this.results.has(id));
    if (!latest) return;
    const toTake = steps.filter(({ id }) => !this.results.has(id));
    const next = toTake.findIndex(({ agent }) => agent && hostedAgentOf(this.pinned.graph, agent));
    const templates = toTake.slice(0, next + 1 || Infinity).map((step): Json => step.with);
    if (next === -1) templates.push(output?.value ?? null);
    const wanted = referencesIn(templates).flatMap(({ path: [root, id = ''] }) =>
      root === 'steps' ? id : [],
    );
    const read = await this.services.children.outputsOf(this.run.id, [latest.id, ...wanted]);
    for (const { step, output } of read) this.outputs[step] = { output };
  }

  /** Null when the step is a child's to carry out. */
  private async take(step: Step): Promise<{ output: Json } | null> {
    const { attempt, pinned } = this;
    const { id, uses, agent: name } = step;
    const input = this.fill(step.with);
    if (!isRecord(input)) throw new DomainError('INPUT_INVALID', '"with" must be an object.');
    if (uses !== undefined) {
      attempt.log(`${id}: calling ${uses}\n`);
      return { output: await attempt.act({ step: id, agent: null }, (actor) => actor.call(uses, input)) };
    }
    const agent = pinned.graph.agents[name];
    if (!agent || !isModelLoop(agent)) return this.delegate({ id, agent: name }, input);
    attempt.log(`${id}: asking ${agent.model} as ${name}\n`);
    const structured =
      agent.constraints.requireStructuredOutput || this.isStrict(agent) || this.isStrict(this.workflow);
    const loop = { id, name, agent, input, structured };
    return { output: await attempt.step(id, () => this.services.loops.run(attempt, pinned, loop)) };
  }

  private async delegate(step: { id: string; agent: string }, params: JsonObject): Promise<null> {
    // An earlier child's last call may have crossed the workflow's budget.
    await this.attempt.act({ step: step.id, agent: null }, (actor) => Promise.resolve(actor.checkBudget()));
    const child = await this.services.children.prepare(this.run, this.pinned, step.agent, params);
    this.attempt.log(`${step.id}: running ${step.agent} as run ${child.id}\n`);
    await this.services.children.startStep(this.run, step.id, child);
    return null;
  }

  private check(step: string, { id, status, error }: StepRun): void {
    if (error) throw new DomainError(error.code, error.message);
    if (status === RunStatus.CANCELLED)
      throw new DomainError('STEP_CANCELLED', `Its run ${id} was cancelled.`);
    // An output that was not read has been checked by an earlier attempt.
    const read = this.outputs[step];
    if (!read || isStructured(read.output) || !this.isStrict(this.workflow)) return;
    throw new DomainError(
      'OUTPUT_INVALID',
      "The workflow's policy has requireStructuredOutput, so the output must be an object or a list.",
    );
  }

  private isStrict(owner: { policy?: string }): boolean {
    return policyOf(this.pinned.graph, owner)?.execution.requireStructuredOutput ?? false;
  }

  private fill(template: Json): Json {
    return fillReferences(
      template,
      { input: this.run.params, steps: this.outputs },
      this.services.settings.maxOutputMib,
    );
  }
}
