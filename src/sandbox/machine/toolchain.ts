import { execFile } from 'node:child_process';
import { cp, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import { sha256 } from '../../platform/index.js';
import { FolderCache, writeTree, type FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { GUEST, type Program } from '../sandbox.js';
import { Interpreters, type Interpreter } from './interpreters.js';
import { commandsFor, writeCommands, type KitCommands } from './kit-commands.js';

/** Python's bytecode is written with the umask, and must be readable by the sandbox's user. */
export const COMPILE_PYTHON = `
import compileall, os, py_compile, sys
os.umask(0o022)
sys.exit(not compileall.compile_dir(".", ddir=sys.argv[1], quiet=1, invalidation_mode=py_compile.PycInvalidationMode.UNCHECKED_HASH))`;

/** An interpreter, and Pawl's own code for it. */
export interface Kit {
  interpreter: Interpreter;
  folder: string;
  mountedAt: string;
}

/** This machine's installers, and Pawl's own programs for its interpreters, as folders that a sandbox can mount. */
@Injectable()
export class Toolchain {
  constructor(
    private readonly cache: FolderCache,
    private readonly interpreters: Interpreters,
  ) {}

  /** `program` is the SDK with a driver's own launchers. */
  async kit(runtime: Runtime, program: Program): Promise<Kit> {
    const interpreter = await this.interpreters.get(runtime);
    const commands = commandsFor(runtime, interpreter.executable);
    return {
      interpreter,
      folder: await this.compile(runtime, program, GUEST.kit, commands),
      mountedAt: GUEST.kit,
    };
  }

  /** `mountedAt` is where the guest will see the result. */
  async compile(
    runtime: Runtime,
    { digest, files }: Program,
    mountedAt: string,
    commands?: KitCommands,
  ): Promise<string> {
    const { identity, executable } = await this.interpreters.get(runtime);
    const whole = commands ? sha256(digest + JSON.stringify(commands)) : digest;
    return this.cache.ensure(`guest-${identity}-${mountedAt.slice(1)}-${whole}`, async (draft) => {
      if (commands) await writeCommands(draft, commands);
      await writeTree(draft, files);
      if (runtime === Runtime.PYTHON)
        await promisify(execFile)(executable, ['-I', '-S', '-c', COMPILE_PYTHON, mountedAt], { cwd: draft });
    });
  }

  /** For a few small files of Pawl's own. */
  folderOf(files: FileTree): Promise<string> {
    const digest = sha256([...files].map(([path, content]) => `${path}:${content.toString('hex')}`).join());
    return this.cache.ensure(`sandbox-${digest}`, (folder) => writeTree(folder, files));
  }

  /** A layer that holds pip or npm alone. */
  async installer(runtime: Runtime): Promise<{ layer: string; layerAt?: string }> {
    const own = await this.interpreters.installer(runtime);
    if (runtime === Runtime.NODE) return { layer: own, layerAt: `${GUEST.layer.NODE}/npm` };
    // pip's own folder lies among the machine's other packages.
    const key = `pip-${sha256(own + (await readFile(join(own, '__init__.py'), 'utf8')))}`;
    const options = { recursive: true, dereference: true, preserveTimestamps: true };
    return { layer: await this.cache.ensure(key, (folder) => cp(own, join(folder, 'pip'), options)) };
  }
}
