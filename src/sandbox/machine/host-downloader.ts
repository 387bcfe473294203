import { execFile, type ExecFileException } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { Injectable } from '@nestjs/common';
import { MIB } from '../../platform/index.js';
import { DataFolder } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import {
  DOWNLOAD_TIMEOUT_MS,
  Downloader,
  downloadFailed,
  type DownloadFolder,
  type DownloadSpec,
} from '../downloader.js';
import { Interpreters } from './interpreters.js';
import { Toolchain } from './toolchain.js';
import { withWorkFolder } from './work-folder.js';

/** A driver whose toolchain is this machine's downloads here, with the operator's own proxies and credentials. */
@Injectable()
export class HostDownloader extends Downloader {
  constructor(
    private readonly interpreters: Interpreters,
    private readonly toolchain: Toolchain,
    private readonly data: DataFolder,
  ) {
    super();
  }

  async withFolder<T>(
    { runtime, files, variables }: DownloadSpec,
    use: (folder: DownloadFolder) => Promise<T>,
  ): Promise<T> {
    const { executable } = await this.interpreters.get(runtime);
    const { layer } = await this.toolchain.installer(runtime);
    const isPython = runtime === Runtime.PYTHON;
    const installer = isPython ? ['-m', 'pip'] : [join(layer, 'bin', 'npm-cli.js')];
    const env = { ...process.env, ...variables, ...(isPython && { PYTHONPATH: layer }) };
    return withWorkFolder(this.data, files, (cwd, folder) =>
      use({
        ...folder,
        installer: (args, onLine) => run(executable, [...installer, ...args], cwd, env, onLine),
        interpreter: (args) => run(executable, args, cwd, {}),
      }),
    );
  }
}

async function run(
  program: string,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
  onLine?: (line: string) => void,
): Promise<string> {
  try {
    const running = promisify(execFile)(program, args, {
      cwd,
      env,
      timeout: DOWNLOAD_TIMEOUT_MS,
      maxBuffer: 256 * MIB,
    });
    for (const input of [running.child.stdout, running.child.stderr])
      if (input && onLine) createInterface({ input }).on('line', onLine);
    return (await running).stdout;
  } catch (error) {
    throw downloadFailed((error as ExecFileException).stderr ?? '');
  }
}
