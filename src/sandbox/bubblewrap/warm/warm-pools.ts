import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { hasCode, messageOf, MIB } from '../../../platform/index.js';
import { PRELOAD_FILE, type Preload } from '../../sandbox.js';
import { SandboxSettings } from '../../sandbox.settings.js';
import type { Contents } from '../../machine/contents.js';
import { Bubblewrap } from '../bubblewrap.js';
import { addressesOf } from '../../channel/addresses.js';
import { PackageBundles } from './package-bundles.js';
import { Template } from './template.js';
import { WarmPool } from './warm-pool.js';

const SWEEP_MS = 1000;
/** An image gives way to another after this share of the idle time, so that busy ones do not push each other out. */
const EVICTION_SHARE = 1 / 30;

/** Keeps the images that ran lately warm, under one cap on memory. */
@Injectable()
export class WarmPools implements OnApplicationShutdown {
  private readonly logger = new Logger(WarmPools.name);
  private readonly pools = new Map<string, WarmPool>();
  private readonly stamps = new WeakMap<WarmPool, string>();
  /** Pools that take no more runs, and whose templates have not ended yet. */
  private readonly closing = new Set<WarmPool>();
  private readonly sweeper = setInterval(() => this.sweep(), SWEEP_MS).unref();
  private stopped = false;

  constructor(
    private readonly settings: SandboxSettings,
    private readonly bubblewrap: Bubblewrap,
    private readonly bundles: PackageBundles,
  ) {}

  /** What waits for runs now: how many sandboxes, and the memory that they and their templates hold. */
  get usage(): { sandboxes: number; bytes: number } {
    const pools = [...this.pools.values()];
    return {
      sandboxes: pools.reduce((sum, pool) => sum + pool.spareCount, 0),
      bytes: pools.reduce((sum, pool) => sum + pool.bytes, 0),
    };
  }

  /** Null when such a sandbox is always started cold. `stamp` changes when a folder that it mounts is made again. */
  for(contents: Contents, stamp?: string): WarmPool | null {
    if (contents.work || contents.resumes || this.settings.warmMib === 0 || this.stopped) return null;
    const { memoryMib, processes, scratchMib } = contents.resources;
    const { principal, code, layer, variables, network } = contents;
    const key = JSON.stringify([
      principal,
      code,
      layer,
      variables,
      network,
      memoryMib,
      processes,
      scratchMib,
    ]);
    const known = this.pools.get(key);
    // Its template has the old folders mounted, which are empty.
    if (known && stamp && (this.stamps.get(known) ?? stamp) !== stamp) this.close(key, known);
    const pool = this.pools.get(key) ?? this.create(key, contents);
    if (stamp) this.stamps.set(pool, stamp);
    this.pools.set(key, pool);
    return pool;
  }

  async onApplicationShutdown(): Promise<void> {
    this.stopped = true;
    clearInterval(this.sweeper);
    await Promise.all([...this.pools.values(), ...this.closing].map((pool) => pool.close({ now: true })));
  }

  private create(key: string, contents: Contents): WarmPool {
    const pool: WarmPool = new WarmPool({
      codeBytes: contents.codeBytes,
      startTemplate: () => this.startTemplate(contents),
      makeRoom: (bytes) => this.makeRoom(bytes, pool),
      onFailure: (error) => {
        this.logger.warn(`The image in ${contents.code} starts cold for now: ${messageOf(error)}`);
        // One that was warm gets a new template at its next run. One that never was stays cold until it is idle.
        if (pool.bytes > 0) this.close(key, pool);
      },
    });
    return pool;
  }

  private async startTemplate(contents: Contents): Promise<Template | null> {
    const text = await readFile(join(contents.code, PRELOAD_FILE), 'utf8').catch((error: unknown) => {
      if (!hasCode(error, 'ENOENT')) throw error;
    });
    if (!text) return null;
    const preload = JSON.parse(text) as Preload;
    const bundle = await this.bundles.ensure(contents, preload);
    const process = await this.bubblewrap.startTemplate({ ...contents, bundle }, preload);
    return new Template(process, await process.proc, addressesOf(contents.network).length);
  }

  /** Takes from the pools that ran least lately: first their spare sandboxes beyond one, and then all of them. */
  private makeRoom(bytes: number, asking: WarmPool): boolean {
    const limit = this.settings.warmMib * MIB;
    const fits = (): boolean => this.usage.bytes + bytes <= limit;
    if (fits() || asking.bytes + bytes > limit) return fits();
    const others = [...this.pools]
      .filter(([, pool]) => pool !== asking && pool.bytes > 0)
      .sort(([, a], [, b]) => a.lastUsedAt - b.lastUsedAt);
    for (const [, pool] of others) while (!fits() && pool.spareCount > 1) pool.dropSpare();
    // No image loses its template for another's second spare.
    if (asking.spareCount > 0) return fits();
    for (const [key, pool] of others)
      if (!fits() && this.hasRested(pool, EVICTION_SHARE)) this.close(key, pool);
    return fits();
  }

  private sweep(): void {
    for (const [key, pool] of this.pools) if (this.hasRested(pool, 1)) this.close(key, pool);
  }

  private hasRested({ isBusy, lastUsedAt }: WarmPool, shareOfIdleTime: number): boolean {
    return !isBusy && performance.now() - lastUsedAt > this.settings.warmIdleSeconds * 1000 * shareOfIdleTime;
  }

  private close(key: string, pool: WarmPool): void {
    this.pools.delete(key);
    this.closing.add(pool);
    void pool.close().then(() => this.closing.delete(pool));
  }
}
