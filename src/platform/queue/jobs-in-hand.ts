import type { Job } from 'graphile-worker';
import type { Headroom } from '../headroom/headroom.js';
import { Governor, type Opening } from './governor.js';
import { Shed } from './hand-back.js';
import type { Lane, Subscriber } from './subscriber.js';
import type { Tries } from './tries.js';
import type { Holds } from './turn.store.js';

const WATCH_MS = 20;

interface InHand {
  lane: string;
  owner: string | null;
  controller: AbortController;
  hasSlot: boolean;
  /** Set while it waits to have a slot again. */
  onSlot?: () => void;
  /** Unset while the job is still being taken. */
  ended?: Promise<void>;
}

/** The jobs that this worker is doing. */
export class JobsInHand {
  private readonly jobs = new Map<string, InHand>();
  private readonly governors = new Map<string, Governor<InHand>>();
  /** The governed lanes that have turned work away, and how far each was open. */
  private readonly narrowed = new Map<string, Opening>();
  private watch?: NodeJS.Timeout;

  constructor(
    private readonly holds: Holds,
    private readonly tries: Tries,
    private readonly headroom: Headroom,
    private readonly onRoom: () => void,
  ) {}

  hasRoom({ name, slots }: Lane): boolean {
    return [...this.jobs.values()].filter(({ lane, hasSlot }) => hasSlot && lane === name).length < slots;
  }

  /** What the machine has room for. After less than `all`, `onRoom` is called until it is asked again. */
  openingOf(lane: Lane): Opening {
    const opening = this.governors.get(lane.name)?.opening ?? 'all';
    if (opening === 'all') this.narrowed.delete(lane.name);
    else this.narrowed.set(lane.name, opening);
    return opening;
  }

  /** Resolves once the job is held, or back in the queue, and so graphile-worker may forget it. The work goes on. */
  async accept(subscriber: Subscriber<object>, job: Job, isWelcome: boolean): Promise<void> {
    if (this.jobs.has(job.id)) throw new Error('This worker still has the job from an earlier delivery.');
    const inHand: InHand = {
      lane: subscriber.lane.name,
      owner: null,
      controller: new AbortController(),
      hasSlot: true,
    };
    this.jobs.set(job.id, inHand);
    try {
      const turn = await this.holds.take(job, subscriber);
      if (!turn) return;
      if (!isWelcome) return await this.holds.putBack(job.id, { runAt: job.run_at });
      inHand.owner = turn.owner;
      const governor = this.governorOf(subscriber.lane);
      governor?.add(inHand);
      inHand.ended = this.tries
        .make({
          job,
          subscriber,
          failures: turn.failures,
          hasTurn: turn.owner !== null,
          signal: inHand.controller.signal,
          isExcused: () => governor?.excuse(inHand) ?? false,
          withoutSlot: (work) => this.withoutSlot(inHand, subscriber.lane, work),
        })
        .finally(() => {
          governor?.remove(inHand);
          this.free(subscriber.lane, () => this.jobs.delete(job.id));
          this.reopen();
        });
    } finally {
      if (!inHand.ended) {
        this.jobs.delete(job.id);
        this.offerSlot(subscriber.lane);
      }
    }
  }

  /** Stops the jobs that were taken over, and frees those that are held for us though we do not have them. */
  async reconcile(): Promise<void> {
    const begun = [...this.jobs].filter(([, { ended }]) => ended !== undefined);
    const held = await this.holds.list();
    for (const [id, { controller }] of begun)
      if (!held.has(id)) controller.abort(new Error('The job was taken over.'));
    for (const id of held) if (!this.jobs.has(id)) await this.holds.putBack(id);
  }

  stopAll(reason: Error): void {
    for (const { controller } of this.jobs.values()) controller.abort(reason);
  }

  async whenEmpty(): Promise<void> {
    await Promise.all([...this.jobs.values()].map(async ({ ended }) => ended));
  }

  private governorOf({ name, isGoverned }: Lane): Governor<InHand> | undefined {
    if (!isGoverned) return undefined;
    if (!this.governors.has(name)) this.governors.set(name, new Governor(this.headroom));
    this.watch ??= setInterval(() => this.watchMachine(), WATCH_MS).unref();
    return this.governors.get(name);
  }

  private watchMachine(): void {
    const governors = [...this.governors.values()];
    for (const { controller } of governors.flatMap((governor) => governor.takeSurplus()))
      controller.abort(new Shed());
    this.reopen();
    if (governors.some(({ isIdle }) => !isIdle)) return;
    clearInterval(this.watch);
    this.watch = undefined;
  }

  private reopen(): void {
    for (const [lane, told] of this.narrowed) {
      if (this.governors.get(lane)?.opening !== told) this.onRoom();
    }
  }

  private async withoutSlot<T>(inHand: InHand, lane: Lane, work: Promise<T>): Promise<T> {
    this.free(lane, () => (inHand.hasSlot = false));
    try {
      return await work;
    } finally {
      await new Promise<void>((resolve) => {
        inHand.onSlot = resolve;
        this.offerSlot(lane);
      });
    }
  }

  private free(lane: Lane, leave: () => void): void {
    const wasFull = !this.hasRoom(lane);
    leave();
    this.offerSlot(lane);
    if (wasFull && this.hasRoom(lane)) this.onRoom();
  }

  /** A job that gave its slot away goes ahead of those in the queue. */
  private offerSlot(lane: Lane): void {
    const next = [...this.jobs.values()].find((job) => job.onSlot && job.lane === lane.name);
    if (!next || !this.hasRoom(lane)) return;
    next.onSlot?.();
    Object.assign(next, { hasSlot: true, onSlot: undefined });
  }
}
