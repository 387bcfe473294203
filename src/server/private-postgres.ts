// The tests' global set-up loads this file too, and can import only Node's own modules.
import { execFile, spawn, type ChildProcessByStdio } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, readFile, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';

const DEBIAN_VERSIONS = '/usr/lib/postgresql';
// PostgreSQL refuses to run as root. In a user namespace it sees another user, and keeps this one's files.
const AS_NOBODY = ['--dev-bind', '/', '/', '--unshare-user', '--uid', '65534', '--die-with-parent'];
const RESTART_MS = 1000;

type Postmaster = ChildProcessByStdio<null, null, Readable>;

/** A cluster from the system's binaries. It has no port: only a socket, in a folder that only this user can enter. */
export class PrivatePostgres {
  /** Hears why PostgreSQL is down, and that it is back. */
  onNews: (news: string) => void = () => undefined;
  private child!: Postmaster;
  private starting: Promise<void> = Promise.resolve();
  private stopped = false;

  private constructor(
    private readonly folder: string,
    private readonly socketFolder: string,
    private readonly command: string[],
  ) {}

  static async start(folder: string, settings: Record<string, string> = {}): Promise<PrivatePostgres> {
    const binaries = await findBinaries(folder);
    if (!existsSync(folder)) await initialize(binaries, folder);
    // A socket's path may have only 107 bytes, so it cannot lie in a data folder of the user's choosing.
    const socketFolder = await mkdtemp(join(tmpdir(), 'pawl-pg-'));
    const all = {
      listen_addresses: '',
      unix_socket_directories: socketFolder,
      port: '5432',
      lc_messages: 'C',
      ...settings,
    };
    const options = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
    const command = [join(binaries, 'postgres'), '-D', folder, ...options];
    const postgres = new PrivatePostgres(folder, socketFolder, command);
    await postgres.launch().catch(async (error: unknown) => {
      await rm(socketFolder, { recursive: true });
      throw error;
    });
    return postgres;
  }

  url(database = 'postgres'): string {
    return `postgres://pawl@localhost:5432/${database}?host=${encodeURIComponent(this.socketFolder)}`;
  }

  async stop(): Promise<void> {
    this.stopped = true;
    await this.starting;
    if (this.child.exitCode === null && this.child.signalCode === null) {
      const exited = once(this.child, 'exit');
      process.kill(Number.parseInt(await readFile(join(this.folder, 'postmaster.pid'), 'utf8')), 'SIGINT');
      await exited;
    }
    await rm(this.socketFolder, { recursive: true, force: true });
  }

  private async launch(): Promise<void> {
    await removeStaleLock(this.folder);
    await mkdir(this.socketFolder, { recursive: true, mode: 0o700 });
    // Detached, it does not hear Ctrl-C, and so outlasts the server's own shutdown.
    this.child = spawn('bwrap', [...AS_NOBODY, ...this.command], {
      stdio: ['ignore', 'ignore', 'pipe'],
      detached: true,
    });
    const exited = new Promise((resolve) => this.child.once('exit', resolve));
    await this.whenReady().catch(async (error: unknown) => {
      if (this.child.pid !== undefined) await exited;
      throw error;
    });
    void exited.then(() => (this.starting = this.restart()));
  }

  /** PostgreSQL recovers from a crash by itself, but gives up if that fails too, as it does on a full disk. */
  private async restart(): Promise<void> {
    if (this.stopped) return;
    this.onNews('PostgreSQL has stopped. It is started again as soon as it can be.');
    for (let tries = 1; !this.stopped; tries++) {
      try {
        await this.launch();
        return this.onNews('PostgreSQL is back.');
      } catch (error) {
        if (tries === 1) this.onNews((error as Error).message);
        await delay(RESTART_MS);
      }
    }
  }

  private async whenReady(): Promise<void> {
    await once(this.child, 'spawn');
    const said: string[] = [];
    for await (const line of createInterface(this.child.stderr)) {
      if (line.includes('ready to accept connections')) {
        setImmediate(() => this.child.stderr.resume());
        return;
      }
      said.push(line);
    }
    const inUse = said.some((line) => line.includes('already exists'));
    throw new Error(
      inUse
        ? `Another Pawl is using ${this.folder}. Stop it first.`
        : `PostgreSQL did not start:\n${said.join('\n')}`,
    );
  }
}

/** A cluster opens only with the major version that made it. A new one takes the newest. */
async function findBinaries(cluster: string): Promise<string> {
  const own = await readFile(join(cluster, 'PG_VERSION'), 'utf8').catch(() => '');
  const installed = (await readdir(DEBIAN_VERSIONS).catch(() => [])).sort((a, b) => Number(b) - Number(a));
  const debian = [own.trim(), ...installed].map((version) => join(DEBIAN_VERSIONS, version, 'bin'));
  const found = [...debian, ...(process.env.PATH ?? '').split(delimiter)].find((folder) =>
    existsSync(join(folder, 'initdb')),
  );
  if (!found) throw new Error('PostgreSQL is not installed. Install it: apt-get install postgresql');
  return found;
}

/** PostgreSQL takes a killed server for a live one until something reaps it, which in a container may be never. */
async function removeStaleLock(folder: string): Promise<void> {
  const lock = join(folder, 'postmaster.pid');
  const pid = Number.parseInt(await readFile(lock, 'utf8').catch(() => ''));
  const command = await readFile(`/proc/${pid}/cmdline`, 'utf8').catch(() => null);
  if (command === '') await rm(lock, { force: true });
}

async function initialize(binaries: string, folder: string): Promise<void> {
  const draft = `${folder}.new`;
  await rm(draft, { recursive: true, force: true });
  const options = ['--username=pawl', '--auth=trust', '--encoding=UTF8', '--locale=C'];
  await promisify(execFile)('bwrap', [...AS_NOBODY, join(binaries, 'initdb'), ...options, draft]).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOENT'
        ? new Error('bubblewrap is not installed. Install it: apt-get install bubblewrap')
        : error;
    },
  );
  await rename(draft, folder);
}
