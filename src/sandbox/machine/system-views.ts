import { existsSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import { sha256 } from '../../platform/index.js';
import { DataFolder, FolderCache } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import type { Contents } from './contents.js';
import { describeEtc, writeEtc } from './etc.js';
import { SITE_FILES } from './kit-commands.js';
import { Toolchain, type Kit } from './toolchain.js';

/** What a guest sees of this machine. All of it is read-only. */
export interface SystemView {
  etcFolder: string;
  /** Each is at the same place as outside. */
  shown: string[];
  /** What is mounted over the server's own folders, and over the host's packages, where those would show. */
  covers: { path: string; cover: string }[];
}

// Not the whole of /usr: servers are often installed under /usr/src or /usr/local, with their secrets.
const SYSTEM_PATHS = [
  ...['/usr/bin', '/usr/lib', '/usr/lib64', '/bin', '/lib', '/lib64'],
  ...['/usr/libexec', '/etc/alternatives', '/etc/fonts', '/etc/ld.so.cache'],
  ...['fonts', 'git-core', 'nodejs', 'perl', 'perl5', 'zoneinfo'].map((name) => `/usr/share/${name}`),
].filter((path) => existsSync(path));

const isWithin = (path: string, folder: string): boolean => path === folder || path.startsWith(`${folder}/`);

@Injectable()
export class SystemViews {
  constructor(
    private readonly toolchain: Toolchain,
    private readonly cache: FolderCache,
    private readonly data: DataFolder,
  ) {}

  async for({ runtime, network }: Contents, kits: Kit[]): Promise<SystemView> {
    const interpreters = kits.map(({ interpreter }) => interpreter);
    const own = interpreters
      .flatMap(({ libraries, executable }) => [libraries, executable])
      .filter((path) => existsSync(path) && !SYSTEM_PATHS.some((system) => isWithin(path, system)));
    const shown = [...new Set([...SYSTEM_PATHS, ...own])];
    const privateFolders = [this.data.root, process.cwd()];
    const hidden = [...privateFolders, ...interpreters.flatMap(({ hostPackages }) => hostPackages)].filter(
      (path) => shown.some((folder) => path.startsWith(`${folder}/`)) && existsSync(path),
    );
    const empty = await this.toolchain.folderOf(new Map());
    const site = runtime === Runtime.PYTHON ? await this.toolchain.folderOf(SITE_FILES) : empty;
    const certificate = network?.certificate;
    return {
      etcFolder: await this.cache.ensure(`etc-${sha256(describeEtc(certificate))}`, (folder) =>
        writeEtc(folder, certificate),
      ),
      shown,
      covers: hidden
        .filter((path) => !hidden.some((other) => path.startsWith(`${other}/`)))
        .map((path) => ({ path, cover: privateFolders.includes(path) ? empty : site })),
    };
  }
}
