import type { Keyring } from '../../access/index.js';
import type { Hydrated } from '../../projects/index.js';
import {
  EntryType,
  RunStatus,
  type ChainedEntry,
  type Ending,
  type RunFiles,
  type Seen,
} from '../../runs/index.js';
import { Clock, type TimeLimit } from '../attempt/clock.js';
import { Ledger } from '../attempt/ledger.js';
import { Lifetime, Stopped } from '../attempt/lifetime.js';
import { Steps } from '../attempt/steps.js';
import { CallError } from '../call.js';
import type { GatewaySettings } from '../gateway.settings.js';
import { linkGuest, type GuestLink, type Host } from '../guest/guest-link.js';
import { hostedAuthority } from '../policy/authority.js';
import { Recording } from '../replay/recording.js';
import { Tape } from '../replay/tape.js';
import type { Part, Performance } from './performance.js';
import { Prompter } from './prompter.js';
import { RecordedCalls, type Sources } from './recorded-calls.js';

export interface ReadOnlyServices extends Sources {
  settings: GatewaySettings;
  keyring: Keyring;
  files: Pick<RunFiles, 'find' | 'read'>;
}

interface Recorded {
  entries: readonly ChainedEntry[];
  epilogue: { attempt: number; seen: Seen } | null;
}

/** Hosts a guest as an attempt does, with another run's journal in the place of the outside. It writes nothing. */
export class RehearsedAttempt implements Host {
  readonly snapshot: Hydrated | null;
  readonly signal: AbortSignal;
  readonly log: Host['log'];

  private readonly lifetime: Lifetime;
  private readonly recording: Recording;
  private readonly tape: Tape;
  private readonly prompter: Prompter;
  private readonly calls: RecordedCalls;
  private hasLooped = false;

  constructor(
    private readonly part: Part,
    { entries, epilogue }: Recorded,
    private readonly services: ReadOnlyServices,
  ) {
    const { run, shifts } = part;
    this.snapshot = part.snapshot;
    this.log = part.log;
    this.lifetime = new Lifetime(part.signal);
    this.signal = this.lifetime.stopSignal;
    this.recording = new Recording(entries.map(withoutStepValue));
    if (epilogue) this.recording.addSeen(epilogue.seen, epilogue.attempt);
    const rehearsal = { shifts, startedAtMs: (run.startedAt ?? run.createdAt).getTime() };
    this.tape = new Tape(
      { ...run, attempt: run.attempt + 1 },
      this.recording.seen,
      services.keyring,
      rehearsal,
    );
    this.prompter = new Prompter(this.recording, part.hurries, this.signal, (busyMs) => {
      this.endIfLooping(busyMs).catch((error: unknown) => this.signal.aborted || this.lifetime.crash(error));
    });
    this.calls = new RecordedCalls(this.recording, this.prompter, this.lifetime, services);
  }

  get replayVariables(): Record<string, string> | null {
    return this.tape.isReplaying ? this.tape.variables : null;
  }

  host(name: string): GuestLink {
    const { part, lifetime, tape, services, guard } = this;
    const recording = new Recording([]);
    const ledger = new Ledger(recording, { usd: 0, ms: 0 }, services.settings);
    const steps = new Steps({
      recording,
      ledger,
      lifetime,
      services,
      guard,
      record: () => Promise.resolve(),
    });
    return linkGuest(
      { run: part.run, lifetime, tape, turns: this.prompter, services, guard },
      {
        make: (call) => guard(() => this.prompter.watchdog.during(this.calls.make(call))),
        beganUnderFirstRelease: this.recording.isOfFirstRelease,
      },
      steps,
      hostedAuthority(this.snapshot, name, part.run.workflow),
    );
  }

  /** Sees the work through, within the run's time. It throws if the part's signal fires, or Pawl is at fault. */
  async oversee(
    time: Omit<TimeLimit, 'usedMs'>,
    work: (host: Host) => Promise<Ending>,
  ): Promise<Performance> {
    const { lifetime } = this;
    const clock = new Clock(0, false, (message) => lifetime.fail('TIMEOUT', message));
    clock.enforce({ ...time, usedMs: 0 });
    const [outcome] = await Promise.allSettled([work(this)]);
    const hasFailed =
      !this.signal.aborted && outcome.status === 'fulfilled' && outcome.value.status === RunStatus.FAILED;
    clock.stop();
    this.prompter.watchdog.stop();
    lifetime.stop();
    await lifetime.close();
    this.part.signal.throwIfAborted();
    const verdict = lifetime.verdict();
    const played = {
      ...(await this.calls.report(hasFailed)),
      skippedMs: this.prompter.skippedMs,
      hasLooped: this.hasLooped,
    };
    if (played.stop) return played;
    if (verdict) return { ...played, ending: verdict };
    if (outcome.status === 'rejected') throw outcome.reason;
    return { ...played, ending: outcome.value };
  }

  private async endIfLooping(busyMs: number): Promise<void> {
    const { watchdog } = this.prompter;
    // It may have made a call while that was being decided.
    if (!(await this.part.isLooping?.(busyMs)) || watchdog.busyMs < busyMs || this.signal.aborted) return;
    this.hasLooped = true;
    this.lifetime.fail(
      'TIMEOUT',
      `It seems to loop forever: it went on for ${busyMs / 1000} s with no call.`,
    );
  }

  private readonly guard = async <T>(work: () => Promise<T>): Promise<T> => {
    this.signal.throwIfAborted();
    try {
      return await this.lifetime.track(work());
    } catch (error) {
      throw error instanceof CallError || error instanceof Stopped ? error : this.lifetime.crash(error);
    } finally {
      this.signal.throwIfAborted();
    }
  };
}

/** The edit may be inside a step, so every step runs again. Its entry is kept for what the guest had seen by then. */
function withoutStepValue(entry: ChainedEntry): ChainedEntry {
  return entry.type === EntryType.STEP ? { ...entry, detail: { step: '', seen: entry.detail.seen } } : entry;
}
