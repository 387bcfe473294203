import { RunStatus } from '../runs/index.js';
import type { Version } from '../versions/index.js';
import { ParamsRefused, type Player, type Take, type Terms } from './player.js';
import { Verdict } from './rehearsal.entity.js';
import type { RecordedRun } from './rehearsal.store.js';
import { compare, errorOf, inconclusive, outlasts, type Ruling } from './verdict.js';

/** So often a crash has to come again. Code that fails by chance then gets a false verdict once in 8,000 runs at worst. */
const CONFIRMATIONS = 6;
/** These are shares of the stage's time, also in a rehearsal that has more, so that both come to the same verdicts. */
const SHARE_FOR_CONFIRMING = 1 / 3;
const SHARE_FOR_SLEEPING = 1 / 10;
const SHARE_FOR_A_LOOP = 1 / 2;
/** A loop also has to last so many times as long as the serving version takes for the whole run. */
const LOOP_FACTOR = 4;

export type Judged = Ruling & { take?: Take };

/** Judges one candidate, run by run. A failure is its fault only if it keeps failing where the serving version keeps passing. */
export class Trial {
  /** Once one crash is certain, the others need to come again only once. */
  private hasCrashed = false;

  constructor(
    private readonly player: Player,
    private readonly candidate: Version,
    private readonly serving: Version | null,
    private readonly stageMs: number,
  ) {}

  async judge(run: RecordedRun, terms: Omit<Terms, 'hurries'>): Promise<Judged> {
    const hurried = await this.tryOut(run, { ...terms, hurries: true });
    // A sleep may have been what gave a subprocess its time.
    return hurried.verdict === Verdict.INCONCLUSIVE && hurried.take.skippedMs > 0
      ? this.tryOut(run, { ...terms, hurries: false })
      : hurried;
  }

  private async tryOut(run: RecordedRun, terms: Terms): Promise<Required<Pick<Judged, 'take'>> & Ruling> {
    const recordedOnly = { ...terms, purse: undefined };
    let control: Promise<Take | null> | undefined;
    const isLooping = async (busyMs: number): Promise<boolean> => {
      if (busyMs < this.stageMs * SHARE_FOR_A_LOOP) return false;
      const served = await (control ??= this.playServing(run, recordedOnly));
      return served?.ending?.status === RunStatus.SUCCEEDED && busyMs >= served.durationMs * LOOP_FACTOR;
    };
    const take = await this.player.play(this.candidate, run, { ...terms, isLooping });
    return { ...(compare(run, take) ?? (await this.blame(run, take, recordedOnly))), take };
  }

  private async blame(run: RecordedRun, take: Take, terms: Terms): Promise<Ruling> {
    // The serving version has passed meanwhile, and there is no time to see a loop twice.
    if (take.hasLooped) return this.convict();
    const doubt = await this.findDoubt(run, take, terms);
    if (doubt) return doubt;
    const deadline = performance.now() + this.stageMs * SHARE_FOR_CONFIRMING;
    for (let round = 1; round < CONFIRMATIONS && !this.hasCrashed && performance.now() < deadline; round++) {
      // What has failed twice does not go live because the time ran out while it was failing a third time.
      const late = await this.findDoubt(run, take, terms).catch((error: unknown) => {
        if (!terms.signal.aborted) throw error;
      });
      if (late) return late;
      if (terms.signal.aborted) break;
    }
    return this.convict();
  }

  /** Plays both versions once more. */
  private async findDoubt(run: RecordedRun, take: Take, terms: Terms): Promise<Ruling | null> {
    const control = await this.playServing(run, terms);
    if (!control || !outlasts(control, take)) {
      if (run.status === RunStatus.FAILED && run.error?.code === errorOf(take)?.code)
        return { verdict: Verdict.SAME, reason: 'It still fails.' };
      return inconclusive(
        this.serving
          ? `It failed, but v${this.serving.number} does not pass this run either.`
          : 'It failed, but no other version is serving to compare it with.',
      );
    }
    // Only the edited code may need the sleeps that were skipped.
    const hurries = terms.hurries && take.skippedMs > this.stageMs * SHARE_FOR_SLEEPING;
    const again = await this.player.play(this.candidate, run, { ...terms, hurries });
    return errorOf(again) ? null : inconclusive('It failed, but not every time.');
  }

  private async playServing(run: RecordedRun, terms: Terms): Promise<Take | null> {
    if (!this.serving) return null;
    return this.player.play(this.serving, run, terms).catch((error: unknown) => {
      if (error instanceof ParamsRefused) return null;
      throw error;
    });
  }

  private convict(): Ruling {
    this.hasCrashed = true;
    return {
      verdict: Verdict.CRASHED,
      reason: `It fails on this run, which v${this.serving?.number} passes.`,
    };
  }
}
