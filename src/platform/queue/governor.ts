import { Reserves, type Headroom } from '../headroom/headroom.js';

/** A job is one of a crowd if its owner had this many under way when it was admitted. `pawl.admit` has the same number. */
const CROWD = 12;
/** How many jobs are taken before a processor is next seen idle. The rest beyond a crowd's are for other owners. */
const ON_TRUST = 16;
const SHED = { share: 1 / 8, pauseMs: 100 };
/** A ceiling is lifted after so long. Each time that proves too soon, the wait doubles. */
const FIRST_CEILING_MS = 5000;
const RELAPSE_MS = 300_000;
/** A lane that stays empty for so long has no jobs waiting, and so its ceiling tells nothing of the next. */
const FORGET_MS = 2000;

/** What a lane takes: every job, only those that are not of a crowd, or none. */
export type Opening = 'all' | 'few' | 'none';

interface Governed {
  owner: string | null;
}

/**
 * Fits a lane's jobs to the machine. Most of them wait most of the time, so their number says little: it is the
 * processors that decide how fast more are taken, and the memory how many.
 */
export class Governor<Job extends Governed> {
  /** Oldest first, each with the kernel's count of kills when it was taken. */
  private readonly held = new Map<Job, number>();
  private readonly onTrust = new Set<Job>();
  /** How many jobs the memory has been found to bear. */
  private ceiling = Infinity;
  private ceilingMs = 0;
  private shedAt = -Infinity;
  private endedAt = -Infinity;

  constructor(
    private readonly headroom: Pick<Headroom, 'freeReserves' | 'hasIdleProcessor' | 'kills'>,
    private readonly now = () => performance.now(),
  ) {}

  get isIdle(): boolean {
    return this.held.size === 0;
  }

  get opening(): Opening {
    if (this.isIdle) return 'all';
    if (this.onTrust.size >= CROWD && this.headroom.hasIdleProcessor) this.onTrust.clear();
    const { freeReserves } = this.headroom;
    if (this.onTrust.size >= ON_TRUST || freeReserves < Reserves.tight) return 'none';
    // The shortage may have been another program's, and the jobs that stayed may take hours.
    if (freeReserves >= Reserves.ample && this.now() - this.shedAt > this.ceilingMs) this.ceiling = Infinity;
    const isFull = freeReserves < Reserves.ample || this.held.size >= this.ceiling;
    return isFull || this.onTrust.size >= CROWD ? 'few' : 'all';
  }

  add(job: Job): void {
    if (this.isIdle && this.now() - this.endedAt > FORGET_MS) [this.ceiling, this.ceilingMs] = [Infinity, 0];
    this.held.set(job, this.headroom.kills);
    this.onTrust.add(job);
  }

  remove(job: Job): void {
    this.onTrust.delete(job);
    if (!this.held.delete(job)) return;
    this.endedAt = this.now();
    if (this.headroom.freeReserves >= Reserves.ample && this.held.size + 1 >= this.ceiling)
      this.ceiling += 1 / 4;
  }

  /**
   * The jobs to hand back, because those that were taken have outgrown the memory: the youngest of the owner that
   * has the most. The oldest job always stays, so the work goes on.
   */
  takeSurplus(): Job[] {
    if (this.held.size < 2 || this.now() - this.shedAt < SHED.pauseMs) return [];
    if (this.headroom.freeReserves >= Reserves.critical) return [];
    const byOwner = new Map<string | null, Job[]>();
    for (const job of [...this.held.keys()].slice(1).reverse())
      byOwner.set(job.owner, byOwner.get(job.owner)?.concat(job) ?? [job]);
    const most = [...byOwner.values()].reduce((best, jobs) => (jobs.length > best.length ? jobs : best));
    const surplus = most.slice(0, Math.ceil(most.length * SHED.share));
    this.shed(surplus);
    return surplus;
  }

  /**
   * For a job that has failed. Jobs can outgrow the reserve between two looks, and then the kernel makes room itself.
   * If it has, the job counts as handed back. The oldest never does, or one that can never fit would never end.
   */
  excuse(job: Job): boolean {
    const [oldest] = this.held.keys();
    if (job === oldest || this.headroom.kills <= (this.held.get(job) ?? Infinity)) return false;
    this.shed([job]);
    return true;
  }

  private shed(jobs: Job[]): void {
    for (const job of jobs) this.held.delete(job);
    if (this.ceiling === Infinity) {
      const isRelapse = this.now() - this.shedAt < this.ceilingMs + RELAPSE_MS;
      this.ceilingMs = Math.max(FIRST_CEILING_MS, isRelapse ? 2 * this.ceilingMs : 0);
    }
    [this.ceiling, this.shedAt] = [this.held.size, this.now()];
  }
}
