import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { messageOf, MIB } from '../../../platform/index.js';
import { Runtime } from '../../../runtimes/index.js';
import { SandboxSettings } from '../../sandbox.settings.js';
import type { Survey } from './code-survey.js';
import type { Lessons } from './lessons.js';
import type { Surveyed } from './surveys.js';
import { TemplateSource } from './template-source.js';
import { WarmPool } from './warm-pool.js';

const SWEEP_MS = 1000;
/** A pool gives way to another after this share of the idle time, so that busy ones do not push each other out. */
const EVICTION_SHARE = 1 / 30;
/** Each new template of a pool waits twice as long as the last, so runs that keep loading more cost little. */
const RENEWAL_MS = { first: 1000, longest: 300_000 };

/** The runs that one template can serve. */
interface Audience {
  pool: WarmPool;
  /** Takes the pool's place once it is warm, with the modules that runs have loaded since. */
  successor?: WarmPool;
  lessons: Lessons;
  newPool(): WarmPool;
  renewal: { afterMs: number; notBefore: number };
  stamp?: string;
}

/** A Python template has no code, so it serves all of a principal's. The agents' own Python is delivered to each sandbox. */
export const isDelivered = ({ runtime }: Surveyed): boolean => runtime === Runtime.PYTHON;

function keyOf(contents: Surveyed, { imports, changes }: Survey): string {
  const { principal, code, codeBytes, layer, variables, network, resources } = contents;
  // What may be loaded ahead of code that sets variables depends on which, and on what it has imported by then.
  const kindOfCode = [codeBytes, changes, changes.length > 0 && imports];
  const { memoryMib, processes, scratchMib } = resources;
  const served = isDelivered(contents) && principal ? kindOfCode : code;
  return JSON.stringify([principal, served, layer, variables, network, memoryMib, processes, scratchMib]);
}

/** Keeps what ran lately warm, under one cap on memory. */
@Injectable()
export class WarmPools implements OnApplicationShutdown {
  private readonly logger = new Logger(WarmPools.name);
  private readonly audiences = new Map<string, Audience>();
  /** Pools that take no more runs, and whose templates have not ended yet. */
  private readonly closing = new Set<WarmPool>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();
  private stopped = false;

  constructor(
    private readonly settings: SandboxSettings,
    private readonly templates: TemplateSource,
  ) {}

  /** What waits for runs now: how many sandboxes, and the memory that they and their templates hold. */
  get usage(): { sandboxes: number; bytes: number } {
    const pools = [...this.audiences.values()].map(({ pool }) => pool);
    return {
      sandboxes: pools.reduce((sum, pool) => sum + pool.spareCount, 0),
      bytes: pools.reduce((sum, pool) => sum + pool.bytes, 0),
    };
  }

  /** Null when such a sandbox is always started cold. `stamp` changes when a folder that it mounts is made again. */
  for(contents: Surveyed, stamp?: string): WarmPool | null {
    const { survey, work, resumes, runtime, layer } = contents;
    // Node's packages draw and read the clock as they load, and a replay has to see that happen as it did.
    const mustLoadItself = resumes && runtime === Runtime.NODE && layer;
    if (!survey || work || mustLoadItself || this.settings.warmMib === 0 || this.stopped) return null;
    const key = keyOf(contents, survey);
    const known = this.audiences.get(key);
    // Its template has the old folders mounted, which are empty.
    if (known && stamp && (known.stamp ?? stamp) !== stamp) this.close(key);
    const audience = this.audiences.get(key) ?? this.create(key, contents, survey);
    audience.stamp = stamp ?? audience.stamp;
    this.audiences.set(key, audience);
    return audience.pool;
  }

  /** Notes the modules that a run of these contents had to load by itself. */
  async learn(contents: Surveyed, modules: string[]): Promise<void> {
    if (contents.survey) await this.audiences.get(keyOf(contents, contents.survey))?.lessons.learn(modules);
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    clearInterval(this.sweeper);
    for (const key of this.audiences.keys()) this.close(key);
    await Promise.all([...this.closing].map((pool) => pool.close({ now: true })));
  }

  private create(key: string, contents: Surveyed, survey: Survey): Audience {
    const lessons = this.templates.lessonsFor(contents);
    const newPool = (): WarmPool => {
      const pool: WarmPool = new WarmPool({
        codeBytes: isDelivered(contents) ? 0 : contents.codeBytes,
        startTemplate: () => this.templates.start(contents, survey, lessons),
        makeRoom: (bytes) => this.makeRoom(bytes, pool, this.audiences.get(key)),
        onFailure: (error) => {
          this.logger.warn(`The image in ${contents.code} starts cold for now: ${messageOf(error)}`);
          // One that was warm gets a new template at its next run. One that never was stays cold until it is idle.
          if (pool.bytes > 0 && this.audiences.get(key)?.pool === pool) this.close(key);
        },
      });
      return pool;
    };
    return { pool: newPool(), lessons, newPool, renewal: { afterMs: RENEWAL_MS.first, notBefore: 0 } };
  }

  /** Takes from the pools that ran least lately: first their spare sandboxes beyond one, and then all of them. */
  private makeRoom(bytes: number, asking: WarmPool, own?: Audience): boolean {
    const limit = this.settings.warmMib * MIB;
    // A successor has the room of the pool that it replaces.
    const freed = own?.successor === asking ? own.pool.bytes : 0;
    const fits = (): boolean => this.usage.bytes - freed + bytes <= limit;
    if (fits() || asking.bytes + bytes > limit) return fits();
    const others = [...this.audiences]
      .filter(([, each]) => each !== own && each.pool.bytes > 0)
      .sort(([, a], [, b]) => a.pool.lastUsedAt - b.pool.lastUsedAt);
    for (const [, { pool }] of others) while (!fits() && pool.spareCount > 1) pool.dropSpare();
    // No pool loses its template for another's second spare.
    if (asking.spareCount > 0) return fits();
    for (const [key, { pool }] of others)
      if (!fits() && this.hasRested(pool, EVICTION_SHARE)) this.close(key);
    return fits();
  }

  private sweep(): void {
    for (const pool of this.closing) pool.inspect();
    for (const [key, audience] of this.audiences) {
      const { pool, successor, lessons, renewal } = audience;
      pool.inspect();
      if (this.hasRested(pool, 1)) this.close(key);
      else if (pool.isWarm && lessons.hasNews && !successor && performance.now() > renewal.notBefore)
        void this.renew(audience);
    }
  }

  private async renew(audience: Audience): Promise<void> {
    const successor = (audience.successor = audience.newPool());
    await successor.warmUpNow();
    const { pool, renewal } = audience;
    if (successor.isWarm) audience.pool = successor;
    audience.successor = undefined;
    this.retire(successor.isWarm ? pool : successor);
    renewal.notBefore = performance.now() + renewal.afterMs;
    renewal.afterMs = Math.min(2 * renewal.afterMs, RENEWAL_MS.longest);
  }

  private hasRested({ isBusy, lastUsedAt }: WarmPool, shareOfIdleTime: number): boolean {
    return !isBusy && performance.now() - lastUsedAt > this.settings.warmIdleSeconds * 1000 * shareOfIdleTime;
  }

  private close(key: string): void {
    const { pool, successor } = this.audiences.get(key) ?? {};
    this.audiences.delete(key);
    for (const each of [pool, successor]) if (each) this.retire(each);
  }

  private retire(pool: WarmPool): void {
    this.closing.add(pool);
    void pool.close().then(() => this.closing.delete(pool));
  }
}
