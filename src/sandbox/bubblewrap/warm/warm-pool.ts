import { availableParallelism } from 'node:os';
import { setTimeout as delay } from 'node:timers/promises';
import { MIB } from '../../../platform/index.js';
import { discard } from '../../guest.js';
import type { LocalGuest } from '../local-guest.js';
import { proportionalBytes } from '../../machine/memory/usage.js';
import type { Template } from './template.js';

const WARM_UP_TIMEOUT_MS = 60_000;
const MAX_WAIT_FOR_TEMPLATE_MS = 2000;
const FORK_TIMEOUT_MS = 20_000;
/** Lets a run's result be stored and sent before its replacement takes the processor. */
const REFILL_DELAY_MS = 10;
/** What the kernel holds for a sandbox's namespaces and page tables. */
const KERNEL_BYTES = MIB;
const SMALLEST_TEMPLATE_BYTES = 16 * MIB;

export interface PoolOwner {
  /** Each sandbox holds a copy of the code. */
  codeBytes: number;
  /** Null for an image that asks for no warm sandboxes. */
  startTemplate(): Promise<Template | null>;
  /** Whether the pool may grow by so much. Other pools may be closed for it. */
  makeRoom(bytes: number): boolean;
  onFailure(error: unknown): void;
}

/** One image's template, and the sandboxes that wait for its next runs. Each of those is used once. */
export class WarmPool {
  private readonly spares: LocalGuest[] = [];
  /** Spares that are still starting. */
  private readonly coming = new Set<Promise<LocalGuest | undefined>>();
  private template?: Template;
  private warming?: Promise<void>;
  /** A guess, until a template has been measured. */
  private neededBytes = SMALLEST_TEMPLATE_BYTES;
  private templateBytes = 0;
  private spareBytes = 0;
  private taken = 0;
  private running = 0;
  /** The most runs that it has had at once, which is how many sandboxes it keeps. */
  private peak = 0;
  private closing = false;
  private refillTimer?: NodeJS.Timeout;
  private drained?: () => void;
  lastUsedAt = performance.now();

  constructor(private readonly owner: PoolOwner) {}

  get bytes(): number {
    return this.templateBytes + (this.spares.length + this.coming.size) * this.spareBytes;
  }

  get isBusy(): boolean {
    return this.running > 0;
  }

  get spareCount(): number {
    return this.spares.length;
  }

  /** A waiting sandbox, or else the next fork, or else a cold one. */
  async take(startCold: () => Promise<LocalGuest>): Promise<LocalGuest> {
    this.peak = Math.max(this.peak, ++this.running);
    this.taken++;
    // A lone run has the processor to itself until it ends.
    if (this.running > 1) this.refill();
    try {
      // In a burst, more cold starts than there are cores would only slow the template that ends the need for them.
      if (this.isWarmingUp && this.running > availableParallelism())
        await Promise.race([this.warming, delay(MAX_WAIT_FOR_TEMPLATE_MS, undefined, { ref: false })]);
      const guest = this.spares.shift() ?? (await this.next()) ?? (await startCold());
      void guest.ended.then(this.release);
      return guest;
    } catch (error) {
      this.release();
      throw error;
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
    // Much code runs only once, and a template for it would be wasted.
    if (!this.warming && !this.closing && this.taken > 1 && this.owner.makeRoom(this.neededBytes)) {
      this.templateBytes = this.neededBytes;
      this.warming = this.warmUp().catch((error: unknown) => this.fail(error));
    }
    const isShort = (): boolean => this.spares.length + this.coming.size + this.running < this.peak;
    while (this.isWarm && isShort() && this.owner.makeRoom(this.spareBytes)) {
      const forked = this.fork();
      this.coming.add(forked);
      void forked.then((guest) => this.coming.delete(forked) && guest && this.keep(guest));
    }
  }

  private get isWarm(): boolean {
    return this.spareBytes > 0 && !this.closing;
  }

  private get isWarmingUp(): boolean {
    return this.templateBytes > 0 && this.spareBytes === 0;
  }

  private async warmUp(): Promise<void> {
    const template = await this.owner.startTemplate();
    if (!template) {
      this.templateBytes = 0;
      return;
    }
    this.template = template;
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
    this.spares.push(guest);
    guest.channel.once('close', () => {
      const place = this.spares.indexOf(guest);
      if (place === -1) return;
      this.spares.splice(place, 1);
      void discard(guest);
    });
  }

  private fail(error: unknown): void {
    if (!this.isWarm) this.templateBytes = 0;
    if (!this.closing) this.owner.onFailure(error);
  }
}
