import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Injectable } from '@nestjs/common';
import { DomainError } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { addressesOf } from '../channel/addresses.js';
import {
  DOWNLOAD_TIMEOUT_MS,
  Downloader,
  downloadFailed,
  type DownloadFolder,
  type DownloadSpec,
} from '../downloader.js';
import { GUEST, SandboxUnavailableError } from '../sandbox.js';
import { AccountBusyError } from './account.js';
import type { Cell } from './cell.js';
import { Cells } from './cells.js';
import { IndexProxy, PROXIED_INDEX } from './index-proxy.js';
import { Template } from './template.js';

const RESOURCES = { memoryMib: 1024, processes: 256, scratchMib: 512 };

const INSTALLERS = {
  PYTHON: { words: ['-m', 'pip'], variable: 'PIP_INDEX_URL', setting: 'AGENT_MIRROR_URL' },
  NODE: {
    words: [`${GUEST.layer.NODE}/npm/bin/npm-cli.js`],
    variable: 'npm_config_registry',
    setting: 'AGENT_NPM_MIRROR_URL',
  },
} satisfies Record<Runtime, object>;

const VARIABLES = {
  PATH: `${GUEST.kit}/bin:/usr/bin:/bin`,
  LANG: 'C.UTF-8',
  HOME: '/tmp',
  TMPDIR: GUEST.work,
  PYTHONPATH: GUEST.layer.PYTHON,
  PIP_NO_CACHE_DIR: '1',
};

/** In place of a launcher. A log is one stream, so this keeps a copy of each of the command's two. */
const RUN_AND_COPY = `echo >&3; read -r _ <&3; exec 3>&- 4>&1; set -o pipefail
{ "$@" | tee .stdout >&4; } 2>&1 | tee .stderr`;

/** Runs the template's own pip and npm, in a machine with no network. The server fetches for them. */
@Injectable()
export class E2bDownloader extends Downloader {
  constructor(
    private readonly template: Template,
    private readonly cells: Cells,
  ) {
    super();
  }

  async withFolder<T>(spec: DownloadSpec, use: (folder: DownloadFolder) => Promise<T>): Promise<T> {
    const { words, variable, setting } = INSTALLERS[spec.runtime];
    const index = spec.variables[variable];
    if (!index || !/^https?:\/\//i.test(index) || !URL.canParse(index))
      throw new DomainError(
        'DOWNLOAD_FAILED',
        `This machine's settings for pip and npm do not reach E2B. Set ${setting} to the address of the index, and restart Pawl.`,
      );
    const proxy = new IndexProxy(spec.runtime, index);
    const { cell, executable } = await this.open(spec);
    const run = (args: string[], onLine?: (line: string) => void): Promise<string> =>
      runIn(cell, [executable, ...args], { [variable]: PROXIED_INDEX }, proxy, onLine);
    try {
      return await use({
        ...cell.work,
        installer: (args, onLine) => run([...words, ...args], onLine),
        interpreter: (args) => run(args),
      });
    } finally {
      await Promise.all([cell.end(), proxy.close()]);
    }
  }

  private async open({ runtime, files }: DownloadSpec): Promise<{ cell: Cell; executable: string }> {
    try {
      const toolchain = await this.template.toolchain();
      const parts = { code: { files: new Map() }, layer: 'installer', work: { files } } as const;
      const cell = await this.cells.open(toolchain, { runtime, resources: RESOURCES, ...parts });
      return { cell, executable: toolchain.interpreters[runtime].executable };
    } catch (error) {
      // An admin is waiting, and there is no job to hand back.
      throw error instanceof AccountBusyError ? new SandboxUnavailableError(error.message) : error;
    }
  }
}

async function runIn(
  cell: Cell,
  words: string[],
  variables: Record<string, string>,
  proxy: IndexProxy,
  onLine: (line: string) => void = () => undefined,
): Promise<string> {
  const start = await cell.admit({
    addresses: addressesOf(),
    command: ['bash', '-c', RUN_AND_COPY, 'bash', ...words],
    folder: GUEST.work,
    variables: { ...VARIABLES, ...variables },
  });
  const log = new PassThrough();
  createInterface({ input: log }).on('line', onLine);
  const { failure } = await start({
    entry: '',
    params: null,
    timeoutMs: DOWNLOAD_TIMEOUT_MS,
    maxOutputBytes: 0,
    onLog: (chunk) => log.write(chunk),
    onConnection: proxy.accept,
  }).finally(() => log.end());
  if (!failure) return text(cell.work.read('.stdout'));
  const said = failure.code === 'AGENT_ERROR' ? await text(cell.work.read('.stderr')) : failure.message;
  throw downloadFailed(`${said}\n${proxy.trouble}`);
}
