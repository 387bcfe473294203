import { chmod } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { BuildJob } from '../packages/index.js';
import { DataFolder, FolderCache, makePublicFolder, writeTree } from '../platform/storage/index.js';
import type { Runtime } from '../runtimes/index.js';
import { packFolder, Sandbox } from '../sandbox/index.js';
import { Archives } from './archives.js';
import { Builder, type Source } from './builder.js';
import type { Compiler } from './compiler.js';
import { formatImageRef } from './image-ref.js';
import { Layers } from './layers.js';
import { NodeCompiler } from './node/node-compiler.js';
import { PythonCompiler } from './python/python-compiler.js';

/** The real builder: a dependency layer, plus the compiled code. */
@Injectable()
export class ImageBuilder extends Builder {
  private readonly compilers: Record<Runtime, Compiler>;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly layers: Layers,
    private readonly archives: Archives,
    private readonly data: DataFolder,
    private readonly cache: FolderCache,
    python: PythonCompiler,
    node: NodeCompiler,
  ) {
    super();
    this.compilers = { PYTHON: python, NODE: node };
  }

  async build(source: Source, job: BuildJob): Promise<string> {
    const { runtime, files, lock } = source;
    const layer = await this.layers.ensure(runtime, lock, job);
    job.log(`Compiling ${files.size} ${files.size === 1 ? 'file' : 'files'}\n`);
    const loan = this.cache.lend([layer?.folder]);
    const compiled = await this.compilers[runtime].compile(source, layer, job).catch(loan.explain);
    await loan.vouchFor({ failed: false });
    const code = await this.data.withScratch(async (scratch) => {
      const folder = await makePublicFolder(join(scratch, 'code'));
      await writeTree(folder, new Map([...files, ...compiled]));
      for (const path of source.executables ?? []) await chmod(join(folder, path), 0o755);
      const digest = await this.archives.store(packFolder(folder));
      await this.cache.adopt(digest, folder);
      return digest;
    });
    return formatImageRef({
      identity: await this.sandbox.identify(runtime),
      layer: layer?.archive.digest ?? null,
      code,
    });
  }
}
