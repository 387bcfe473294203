import { isRecord, type Json } from '../../platform/index.js';
import type { Hydrated } from '../../projects/index.js';
import { failed, RunStatus, type Ending } from '../../runs/index.js';
import { linkGuest, type GuestLink, type Host } from '../guest/guest-link.js';
import { hostedAuthority, stepAuthority, type Authority, type Rulebook } from '../policy/authority.js';
import { Actor } from './actor.js';
import type { AttemptState } from './attempt-state.js';
import { Calls } from './calls.js';
import type { TimeLimit } from './clock.js';
import { Stopped } from './lifetime.js';
import { Steps } from './steps.js';
import { Vigil } from './vigil.js';

const MISSING_FILE = /FileNotFoundError|ENOENT|No such file/;

/** One attempt's way to tools, models and steps, for an agent's code and for a workflow alike. */
export class Attempt implements Host {
  readonly snapshot: Hydrated | null;
  readonly signal: AbortSignal;
  /** Drops what a replay says again. */
  readonly log: (output: Buffer | string) => void;

  private readonly vigil: Vigil;
  private readonly calls: Calls;
  private readonly steps: Steps;

  constructor(private readonly state: AttemptState) {
    this.snapshot = state.snapshot;
    this.signal = state.lifetime.stopSignal;
    this.log = state.log.write;
    this.vigil = new Vigil(state);
    this.calls = new Calls(state, this.vigil);
    this.steps = new Steps(state);
  }

  get replayVariables(): Record<string, string> | null {
    return this.state.tape.isReplaying ? this.state.tape.variables : null;
  }

  get hasAdvanced(): boolean {
    return this.state.hasAdvanced;
  }

  /** For what Pawl has to do before the agent can start. */
  async offTheClock<T>(work: Promise<T>): Promise<T> {
    this.state.clock.pause();
    return work.finally(() => this.state.clock.resume());
  }

  host(name: string): GuestLink {
    const { snapshot, run, past } = this.state;
    const authority = hostedAuthority(snapshot, name, run.workflow);
    this.limitAgent(authority, past.usedMs);
    return linkGuest(this.state, this.calls, this.steps, authority);
  }

  /** Does one step of a workflow: as a model loop, or with no agent as the call that the step names. */
  async act<T>(who: { step: string; agent: string | null }, work: (actor: Actor) => Promise<T>): Promise<T> {
    const { snapshot, run, ledger } = this.state;
    const authority = stepAuthority(snapshot, run.workflow ?? '', who);
    const releases = this.limitAgent(authority, ledger.useOf(who.step).ms);
    try {
      return await work(new Actor(this.state, this.calls, { authority, step: who.step }));
    } finally {
      for (const release of releases) release();
    }
  }

  /** Does the work once in the whole run. */
  async step<T extends Json>(name: string, work: () => T | Promise<T>): Promise<T> {
    const begun = await this.steps.begin(name);
    if ('value' in begun) return JSON.parse(begun.value.toString()) as T;
    let value: Buffer | null = null;
    try {
      const result = await work();
      value = Buffer.from(JSON.stringify(result));
      return result;
    } finally {
      await this.steps.end(begun.handle, value);
    }
  }

  /** Sees the work through, within the run's time, and waits until all of its calls are recorded. */
  async oversee<T>(
    time: Omit<TimeLimit, 'usedMs'>,
    work: (attempt: Attempt) => Promise<T>,
  ): Promise<T | Ending> {
    const { snapshot, run, past, clock, lifetime, replay, turns, log } = this.state;
    clock.enforce({ ...time, usedMs: past.usedMs });
    if (run.workflow !== null) {
      const { rulebooks } = stepAuthority(snapshot, run.workflow, { step: '', agent: null });
      this.limitByPolicy(rulebooks, past.usedMs + past.relatives.ms);
    }
    const [outcome] = await Promise.allSettled([work(this)]);
    const debt =
      outcome.status === 'fulfilled' && hasEnded(outcome.value, RunStatus.SUCCEEDED) && replay.findDebt();
    // A supervisor may signal the sandboxes together with their worker. A failure of the agent's own will recur.
    if (outcome.status === 'fulfilled' && hasCrashed(outcome.value) && this.state.services.isDraining())
      lifetime.handOver();
    turns.close(new Stopped('The agent has ended.'));
    await lifetime.close();
    await this.state.flush();
    clock.stop();
    log.endReplay();
    await this.calls.close();

    if (debt && !lifetime.verdict()) await this.state.failFor(debt);
    const verdict = lifetime.verdict();
    if (verdict) return this.withAdvice(verdict);
    if (outcome.status === 'rejected') throw outcome.reason;
    // Without it a rehearsal sees new values there, which is no reason to fail the run.
    await this.state.storeEpilogue().catch(() => undefined);
    if (!hasEnded(outcome.value, RunStatus.SUCCEEDED)) return this.withAdvice(outcome.value);
    const staleFrom = replay.retractProvisional();
    return staleFrom === undefined ? outcome.value : { ...outcome.value, staleFrom };
  }

  /** What a finished step left in the sandbox went with it, which is easily overlooked. */
  private withAdvice<T>(ending: T): T | Ending {
    const step = this.steps.firstSkipped;
    if (step === undefined || !hasEnded(ending, RunStatus.FAILED)) return ending;
    const { code, message } = ending.error;
    if (code !== 'REPLAY_DIVERGED' && !MISSING_FILE.test(message)) return ending;
    return failed(
      code,
      `${message} The run was resumed in a new sandbox, where finished steps such as "${step}" are not run again, ` +
        "so a file that one wrote or a variable that it set is gone. Return what you need as the step's value, or do that work outside the step.",
    );
  }

  private limitAgent({ agent, rulebooks }: Authority, usedMs: number): (() => void)[] {
    const seconds = agent?.constraints.timeoutSeconds;
    const own = rulebooks.filter(({ over }) => over === 'agent');
    return [
      ...this.limitByPolicy(own, usedMs),
      ...(seconds === undefined
        ? []
        : [this.state.clock.enforce({ seconds, usedMs, source: 'constraints.timeoutSeconds' })]),
    ];
  }

  private limitByPolicy(rulebooks: Rulebook[], usedMs: number): (() => void)[] {
    return rulebooks.flatMap(({ name, policy }) => {
      const seconds = policy.execution.maxWallClockSeconds;
      const source = `maxWallClockSeconds of policy "${name}"`;
      return seconds === undefined ? [] : [this.state.clock.enforce({ seconds, usedMs, source })];
    });
  }
}

const hasEnded = <Status extends RunStatus>(
  value: unknown,
  status: Status,
): value is Ending & { status: Status } => isRecord(value) && value.status === status;

const hasCrashed = (value: unknown): boolean =>
  hasEnded(value, RunStatus.FAILED) && value.error.code === 'AGENT_ERROR';
