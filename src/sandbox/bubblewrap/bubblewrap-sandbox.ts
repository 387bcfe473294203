import type { Duplex } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DataFolder, FolderCache } from '../../platform/storage/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { cacheArchive } from '../archive.js';
import {
  GUEST,
  Sandbox,
  type Launch,
  type Outcome,
  type PreparedSandbox,
  type SandboxSpec,
  type Work,
} from '../sandbox.js';
import type { Contents } from './arguments.js';
import { Bubblewrap } from './bubblewrap.js';
import { Interpreters } from '../machine/interpreters.js';
import { runOf } from './local-guest.js';
import { MemoryCap } from '../machine/memory/memory-cap.js';
import { roomFor } from '../machine/memory/usage.js';
import { Toolchain } from '../machine/toolchain.js';
import { WarmPools } from './warm/warm-pools.js';
import { withWorkFolder } from '../machine/work-folder.js';

@Injectable()
export class BubblewrapSandbox extends Sandbox {
  private readonly codeSizes = new LRUCache<string, number>({ max: 10_000, fetchMethod: roomFor });

  constructor(
    private readonly interpreters: Interpreters,
    private readonly toolchain: Toolchain,
    private readonly bubblewrap: Bubblewrap,
    private readonly pools: WarmPools,
    private readonly memory: MemoryCap,
    private readonly cache: FolderCache,
    private readonly data: DataFolder,
  ) {
    super();
  }

  async identify(runtime: Runtime): Promise<string> {
    return (await this.interpreters.get(runtime)).identity;
  }

  async prepare({ work, ...spec }: SandboxSpec): Promise<PreparedSandbox> {
    const contents = await this.contentsOf(spec);
    if (!work) return this.take(contents);
    // Such a sandbox is made only at its launch, so that its folder lasts for one call.
    return { start: (launch) => this.startWith(work, contents, launch), discard: () => Promise.resolve() };
  }

  /** An archive is read only if this machine has no copy of it. */
  async contentsOf({ code, layer, ...rest }: Omit<SandboxSpec, 'work'>): Promise<Contents> {
    const { runtime } = rest;
    const folder = await ('files' in code
      ? this.toolchain.compile(runtime, code, GUEST.code)
      : cacheArchive(this.cache, code));
    return {
      ...rest,
      code: folder,
      codeBytes: await this.codeSizes.forceFetch(folder),
      ...(layer === 'installer'
        ? await this.toolchain.installer(runtime)
        : { layer: layer && (await cacheArchive(this.cache, layer)) }),
    };
  }

  private startWith(work: Work, contents: Contents, launch: Launch): Promise<Outcome> {
    return withWorkFolder(this.data, work.files, async (path, folder) => {
      const outcome = await (await this.take({ ...contents, work: path })).start(launch);
      if (!outcome.failure) await work.takeOut(folder);
      return outcome;
    });
  }

  private async take(contents: Contents): Promise<PreparedSandbox> {
    const kit = await this.bubblewrap.kit(contents.runtime);
    const loan = this.cache.lend([kit.folder, contents.code, contents.layer]);
    const startCold = () => this.bubblewrap.startCold(contents);
    const pool = this.pools.for(contents, loan.stamp);
    const guest = await (pool?.take(startCold) ?? startCold()).catch(loan.explain);
    const run = runOf(guest, contents, this.memory);
    return {
      start: async (launch) => {
        // A guest that has lost its files is not the agent that was deployed, and must not act for it.
        const onConnection = (socket: Duplex): void => {
          const { isVoid } = loan;
          if (isVoid) guest.kill();
          if (isVoid || !launch.onConnection) socket.destroy();
          else launch.onConnection(socket);
        };
        const outcome = await run.start({ ...launch, onConnection });
        await loan.vouchFor({ failed: outcome.failure !== undefined });
        return outcome;
      },
      discard: () => run.discard(),
    };
  }
}
