import { Injectable } from '@nestjs/common';
import { MIB, sha256 } from '../../../platform/index.js';
import { FolderCache, writeTree } from '../../../platform/storage/index.js';
import { GUEST, type Preload } from '../../sandbox.js';
import { withEsbuild } from '../../with-esbuild.js';
import type { Contents } from '../../machine/contents.js';
import { Bubblewrap } from '../bubblewrap.js';
import { Interpreters } from '../../machine/interpreters.js';
import { runOf } from '../local-guest.js';
import { MemoryCap } from '../../machine/memory/memory-cap.js';
import { bundlePackages } from './bundle-packages.js';

/**
 * A Node image's packages as one script with V8's code cache, which loads several times faster than their files.
 * A code cache fits only the V8 and flags that made it, so each machine makes its own, and no deploy waits for one.
 */
@Injectable()
export class PackageBundles {
  constructor(
    private readonly cache: FolderCache,
    private readonly bubblewrap: Bubblewrap,
    private readonly memory: MemoryCap,
    private readonly interpreters: Interpreters,
  ) {}

  /** The folder is empty when the packages have to be loaded from their own files. */
  async ensure(contents: Contents, { imports, canBundle }: Preload): Promise<string | undefined> {
    const { layer, resources } = contents;
    if (!canBundle || !layer || imports.length === 0) return undefined;
    const { version, executable } = await this.interpreters.get(contents.runtime);
    const key = sha256(JSON.stringify(['bundle', executable, version, resources.memoryMib, layer, imports]));
    return this.cache.ensure(key, async (folder) => {
      const source = await withEsbuild(() => bundlePackages(layer, imports, version));
      if (!source) return;
      await writeTree(folder, new Map([['bundle.js', source]]));
      await writeTree(folder, new Map([['bundle.cache', await this.compile(contents, folder)]]));
    });
  }

  /** In a sandbox, where Node has the flags that it will have in the runs. */
  private async compile(contents: Contents, bundle: string): Promise<Buffer> {
    const guest = await this.bubblewrap.startCold({ ...contents, bundle });
    const outcome = await runOf(guest, contents, this.memory).start({
      entry: `..${GUEST.kit}/cache-bundle.js`,
      params: {},
      timeoutMs: 30_000,
      maxOutputBytes: 64 * MIB,
      onLog: () => undefined,
    });
    if (outcome.failure) throw new Error(`Its packages did not compile. ${outcome.failure.message}`);
    return Buffer.from(typeof outcome.output === 'string' ? outcome.output : '', 'base64');
  }
}
