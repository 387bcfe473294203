import { availableParallelism } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { MIB } from '../../../platform/index.js';
import { discard } from '../../guest.js';
import type { LocalGuest } from '../local-guest.js';
import { proportionalBytes } from '../../machine/memory/usage.js';
import { Misconduct, type Template } from './template.js';

const WARM_UP_TIMEOUT_MS = 120_000;
const MAX_WAIT_FOR_TEMPLATE_MS = 10_000;
const FORK_TIMEOUT_MS = 20_000;
/** Lets a run's result be stored and sent before its replacement takes the processor. */
const REFILL_DELAY_MS = 10;
/** What the kernel holds for a sandbox's namespaces and page tables. */
const KERNEL_BYTES = MIB;
const SMALLEST_TEMPLATE_BYTES = 16 * MIB;
/** Such code takes long enough to write that a waiting sandbox gets it ahead, if it is what the last runs had. */
const LARGE_CODE_BYTES = MIB / 4;

export interface PoolOwner {
  /** For a template that has the code, of which each sandbox then holds a copy. */
  codeBytes: number;
  startTemplate(): Promise<Template>;
  /** Whether the pool may grow by so much. Other pools may be closed for it. */
  makeRoom(bytes: number): boolean;
  onFailure(error: unknown): void;
}

/** One template, and the sandboxes that wait for its next runs. Each of those is used once. */
export class WarmPool {
  private readonly spares: LocalGuest[] = [];
  /** Spares that are still starting. */
  private readonly coming = new Set<Promise<LocalGuest | undefined>>();
  /** The code that a spare has been sent ahead. */
  private readonly furnished = new WeakMap<LocalGuest, Buffer>();
  private lastCode?: Buffer;
  private likelyCode?: Buffer;
  private template?: Template;
  private warming?: Promise<void>;
  /** A guess, until a template has been measured. */
  private neededBytes = SMALLEST_TEMPLATE_BYTES;
  private templateBytes = 0;
  private spareBytes = 0;
  /** Much code runs only once, and a template for it would be wasted. */
  private runsAgain = false;
  private running = 0;
  /** The most runs that it has had at once, which is how many sandboxes it keeps. */
  private peak = 0;
  private closing = false;
  private refillTimer?: NodeJS.Timeout;
  private drained?: () => void;
  lastUsedAt = performance.now();

  constructor(private readonly owner: PoolOwner) {}

  get bytes(): number {
    const code = this.spares.reduce((sum, spare) => sum + (this.furnished.get(spare)?.length ?? 0), 0);
    return this.templateBytes + (this.spares.length + this.coming.size) * this.spareBytes + code;
  }

  get isWarm(): boolean {
    return this.spareBytes > 0 && !this.closing;
  }

  get isBusy(): boolean {
    return this.running > 0;
  }

  get spareCount(): number {
    return this.spares.length;
  }

  /** A waiting sandbox, or else the next fork, or else a cold one. `code` is for a template that has none. */
  async take(startCold: () => Promise<LocalGuest>, code?: Buffer): Promise<LocalGuest> {
    this.likelyCode = code === this.lastCode && (code?.length ?? 0) > LARGE_CODE_BYTES ? code : undefined;
    this.lastCode = code;
    this.runsAgain ||= this.peak > 0;
    this.peak = Math.max(this.peak, ++this.running);
    // A lone run has the processor to itself until it ends.
    if (this.running > 1) this.refill();
    try {
      // In a burst, more cold starts than there are cores would only slow the template that ends the need for them.
      if (this.isWarmingUp && this.running > availableParallelism())
        await Promise.race([this.warming, delay(MAX_WAIT_FOR_TEMPLATE_MS, undefined, { ref: false })]);
      const guest = (await this.takeWarm(code)) ?? (await startCold());
      void guest.ended.then(this.release);
      return guest;
    } catch (error) {
      this.release();
      throw error;
    }
  }

  /** Gets a sandbox ready for code that has had no run yet. */
  expectRuns(): void {
    this.runsAgain = true;
    this.peak ||= 1;
    this.refill();
  }

  /** Settles once it is warm, or has failed to be. */
  async warmUpNow(): Promise<void> {
    this.templateBytes = this.neededBytes;
    await (this.warming = this.warmUp().catch((error: unknown) => this.fail(error)));
  }

  inspect(): void {
    try {
      this.template?.inspect(this.spares);
    } catch (error) {
      this.fail(error);
    }
  }

  dropSpare(): void {
    const spare = this.spares.pop();
    if (spare) void discard(spare);
  }

  /** Runs that were forked from the template end with it, so it waits for them unless told not to. */
  async close({ now = false } = {}): Promise<void> {
    this.closing = true;
    clearTimeout(this.refillTimer);
    while (this.spares.length > 0) this.dropSpare();
    if (this.isBusy && !now) await new Promise<void>((resolve) => (this.drained = resolve));
    await this.template?.stop();
    await this.warming;
  }

  private readonly release = (): void => {
    this.lastUsedAt = performance.now();
    if (--this.running === 0) this.drained?.();
    if (this.closing) return;
    this.refillTimer ??= setTimeout(() => {
      this.refillTimer = undefined;
      this.refill();
    }, REFILL_DELAY_MS);
  };

  private refill(): void {
    if (!this.warming && !this.closing && this.runsAgain && this.owner.makeRoom(this.neededBytes))
      void this.warmUpNow();
    const isShort = (): boolean => this.spares.length + this.coming.size + this.running < this.peak;
    while (this.isWarm && isShort() && this.owner.makeRoom(this.spareBytes)) {
      const forked = this.fork();
      this.coming.add(forked);
      void forked.then((guest) => this.coming.delete(forked) && guest && this.keep(guest));
    }
  }

  private get isWarmingUp(): boolean {
    return this.templateBytes > 0 && this.spareBytes === 0;
  }

  private async warmUp(): Promise<void> {
    const template = (this.template = await this.owner.startTemplate());
    if (this.closing) return template.stop();
    const first = await template.fork(WARM_UP_TIMEOUT_MS).catch(async (error: unknown) => {
      await template.stop();
      throw error;
    });
    const [all, spare] = [await proportionalBytes(template.proc), await proportionalBytes(first.proc)];
    this.templateBytes = 0;
    const spareBytes = spare + KERNEL_BYTES + this.owner.codeBytes;
    this.neededBytes = all + KERNEL_BYTES + spareBytes;
    if (this.closing || !this.owner.makeRoom(this.neededBytes)) {
      await Promise.all([discard(first), template.stop()]);
      this.warming = undefined;
      return;
    }
    // Pages that the two share are the template's alone once the spare has gone.
    this.templateBytes = all + KERNEL_BYTES;
    this.spareBytes = spareBytes;
    this.keep(first);
    this.refill();
  }

  private async takeWarm(code?: Buffer): Promise<LocalGuest | undefined> {
    const place = this.spares.findIndex((spare) => (this.furnished.get(spare) ?? code) === code);
    // Any that are left hold other code.
    if (place === -1) this.dropSpare();
    const guest = place === -1 ? await this.next() : this.spares.splice(place, 1)[0];
    if (guest && code && !this.furnished.has(guest)) guest.channel.write(code);
    return guest;
  }

  private next(): Promise<LocalGuest | undefined> {
    const [soonest] = this.coming;
    if (soonest) this.coming.delete(soonest);
    return soonest ?? this.fork();
  }

  private async fork(): Promise<LocalGuest | undefined> {
    if (!this.isWarm) return undefined;
    return this.template?.fork(FORK_TIMEOUT_MS).catch((error: unknown) => void this.fail(error));
  }

  private keep(guest: LocalGuest): void {
    if (this.closing || guest.channel.destroyed) return void discard(guest);
    if (this.likelyCode && this.owner.makeRoom(this.spareBytes + this.likelyCode.length)) {
      this.furnished.set(guest, this.likelyCode);
      guest.channel.write(this.likelyCode);
    }
    this.spares.push(guest);
    guest.channel.once('close', () => {
      const place = this.spares.indexOf(guest);
      if (place === -1) return;
      this.spares.splice(place, 1);
      void discard(guest);
    });
  }

  private fail(error: unknown): void {
    const isMisconduct = error instanceof Misconduct;
    if (!this.isWarm || isMisconduct) this.templateBytes = this.spareBytes = 0;
    const wasOpen = !this.closing;
    // Its runs are lost with it, and resume cold.
    if (isMisconduct) void this.close({ now: true });
    if (wasOpen) this.owner.onFailure(error);
  }
}
