import type { Duplex } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { DataFolder, FolderCache } from '../../platform/storage/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { cacheArchive } from '../archive.js';
import { GUEST, type Launch, type PreparedSandbox, type SandboxSpec } from '../sandbox.js';
import type { Contents } from './contents.js';
import { roomFor } from './memory/room.js';
import { Toolchain, type Kit } from './toolchain.js';
import { withWorkFolder } from './work-folder.js';

/** What puts a sandbox around folders of this machine. */
export interface Engine {
  kit(runtime: Runtime): Promise<Kit>;
  /** `stamp` changes when a folder that the sandbox mounts is made again. */
  take(contents: Contents, stamp: string): Promise<{ run: PreparedSandbox; kill: () => void }>;
}

/** Turns a spec into folders of this machine, and keeps those whole while an engine's sandbox has them. */
@Injectable()
export class Staging {
  private readonly codeSizes = new LRUCache<string, number>({ max: 10_000, fetchMethod: roomFor });

  constructor(
    private readonly toolchain: Toolchain,
    private readonly cache: FolderCache,
    private readonly data: DataFolder,
  ) {}

  async prepare({ work, ...spec }: SandboxSpec, engine: Engine): Promise<PreparedSandbox> {
    const contents = await this.contentsOf(spec);
    if (!work) return this.take(contents, engine);
    // Such a sandbox is made only at its launch, so that its folder lasts for one call.
    return {
      start: (launch: Launch) =>
        withWorkFolder(this.data, work.files, async (path, folder) => {
          const outcome = await (await this.take({ ...contents, work: path }, engine)).start(launch);
          if (!outcome.failure) await work.takeOut(folder);
          return outcome;
        }),
      discard: () => Promise.resolve(),
    };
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

  private async take(contents: Contents, engine: Engine): Promise<PreparedSandbox> {
    const kit = await engine.kit(contents.runtime);
    const loan = this.cache.lend([kit.folder, contents.code, contents.layer]);
    const { run, kill } = await engine.take(contents, loan.stamp).catch(loan.explain);
    return {
      start: async (launch) => {
        // A guest that has lost its files is not the agent that was deployed, and must not act for it.
        const onConnection = (socket: Duplex): void => {
          const { isVoid } = loan;
          if (isVoid) kill();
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
