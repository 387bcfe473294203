import type { Session } from '../../gateway/index.js';
import { DomainError, isRecord, type Json, type JsonObject } from '../../platform/index.js';
import {
  fillReferences,
  RunStatus,
  type ChildRunsService,
  type Ending,
  type HandOff,
  type Run,
  type RunSettings,
  type StepRun,
} from '../../runs/index.js';
import {
  isModelLoop,
  policyOf,
  referencesIn,
  tableOf,
  type Hydrated,
  type Step,
  type Workflow,
} from '../../snapshots/index.js';
import { isStructured } from './answer.js';
import type { ModelLoopRunner } from './model-loop.runner.js';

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
    private readonly session: Session,
    results: StepRun[],
    private readonly services: Services,
  ) {
    const workflow = session.snapshot?.graph.workflows[run.workflow ?? ''];
    if (!session.snapshot || !workflow)
      throw new DomainError('SNAPSHOT_UNREADABLE', `Its snapshot has no workflow "${run.workflow}".`);
    this.pinned = session.snapshot;
    this.workflow = workflow;
    this.results = new Map(results.map((result) => [result.step, result]));
  }

  async toTheEnd(): Promise<Ending | HandOff> {
    for (const step of this.workflow.steps) {
      this.at = step.id;
      const result = this.results.get(step.id);
      if (result) {
        await this.pass(step.id, result);
        continue;
      }
      const taken = await this.take(step);
      if (!('output' in taken)) return taken;
      this.outputs[step.id] = taken;
    }
    this.at = null;
    return { status: RunStatus.SUCCEEDED, output: await this.fill(this.workflow.output?.value ?? null) };
  }

  private async take(step: Step): Promise<{ output: Json } | HandOff> {
    const { session, pinned } = this;
    const { id, uses, agent: name } = step;
    const input = await this.fill(step.with);
    if (!isRecord(input)) throw new DomainError('INPUT_INVALID', '"with" must be an object.');
    if (uses !== undefined) {
      session.log(`${id}: calling ${uses}\n`);
      return { output: await session.act({ step: id, agent: null }, (actor) => actor.call(uses, input)) };
    }
    const agent = pinned.graph.agents[name];
    if (!agent || !isModelLoop(agent)) return this.handOff({ id, agent: name }, input);
    session.log(`${id}: asking ${agent.model} as ${name}\n`);
    const structured =
      agent.constraints.requireStructuredOutput || this.isStrict(agent) || this.isStrict(this.workflow);
    const loop = { id, name, agent, input, structured };
    return { output: await session.step(id, () => this.services.loops.run(session, pinned, loop)) };
  }

  private async handOff(step: { id: string; agent: string }, params: JsonObject): Promise<HandOff> {
    // An earlier child's last call may have crossed the workflow's budget.
    await this.session.act({ step: step.id, agent: null }, (actor) => Promise.resolve(actor.checkBudget()));
    const child = await this.services.children.prepare(this.run.id, this.pinned, step, params);
    this.session.log(`${step.id}: running ${step.agent} as run ${child.id}\n`);
    return { status: RunStatus.RUNNING, child };
  }

  private async pass(step: string, { id, status, error }: StepRun): Promise<void> {
    this.results.delete(step);
    if (error) throw new DomainError(error.code, error.message);
    if (status === RunStatus.CANCELLED)
      throw new DomainError('STEP_CANCELLED', `Its run ${id} was cancelled.`);
    // An earlier attempt has checked the output of every child but the last.
    if (this.results.size > 0 || !this.isStrict(this.workflow)) return;
    if (isStructured(await this.fill(`\${steps.${step}.output}`))) return;
    throw new DomainError(
      'OUTPUT_INVALID',
      "The workflow's policy has requireStructuredOutput, so the output must be an object or a list.",
    );
  }

  private isStrict(owner: { policy?: string }): boolean {
    return policyOf(this.pinned.graph, owner)?.execution.requireStructuredOutput ?? false;
  }

  /** A child's output is read only when it is needed, or each child's end would read all of the earlier ones. */
  private async fill(template: Json): Promise<Json> {
    const unread = referencesIn(template).flatMap(({ path: [root, step = ''] }) =>
      root === 'steps' && !this.outputs[step] ? step : [],
    );
    const read = unread.length > 0 ? await this.services.children.outputsOf(this.run.id, unread) : [];
    for (const { step, output } of read) this.outputs[step] = { output };
    return fillReferences(
      template,
      { input: this.run.params, steps: this.outputs },
      this.services.settings.maxOutputMib,
    );
  }
}
