import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { until } from '../test/support/until.js';

/** One `pawl serve` or `pawl worker`, on what passes for a machine: a data folder of its own. */
export class PawlProcess {
  /** Where it last listened. */
  url = '';
  /** How often it ended without being told to, or badly when it was. */
  crashes = 0;
  readonly dataDir: string;
  private child?: ChildProcess;
  private ended?: Promise<unknown>;
  private expectedCode?: number | null;

  constructor(
    readonly name: string,
    private readonly folder: string,
    private readonly command: string[],
    private readonly variables: Record<string, string>,
  ) {
    this.dataDir = join(folder, name);
  }

  /** `changes` hold for this start only. */
  async start(changes: Record<string, string> = {}): Promise<void> {
    // The death signal ends it even if this program is killed.
    const child = spawn('setpriv', ['--pdeathsig=KILL', process.execPath, ...this.command, '--port=0'], {
      cwd: this.folder,
      env: {
        PATH: process.env.PATH,
        HOME: process.env.HOME,
        ...this.variables,
        ...changes,
        PAWL_DATA_DIR: this.dataDir,
      },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const log = createWriteStream(`${this.dataDir}.log`, { flags: 'a' });
    for (const output of [child.stdout, child.stderr]) output.pipe(log, { end: false });
    this.child = child;
    this.expectedCode = undefined;
    this.ended = once(child, 'exit').then(([code]) => code === this.expectedCode || this.crashes++);
    child.once('close', () => log.end());

    let url: string | undefined;
    child.stdout.on('data', (chunk) => (url ??= /http:\/\/127\.0\.0\.1:\d+/.exec(`${chunk}`)?.[0]));
    this.url = await until(() => {
      if (child.exitCode !== null) throw new Error(`${this.name} did not start. See ${this.dataDir}.log`);
      return url;
    }, 120_000);
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.child?.kill(signal);
  }

  async stop(signal: 'SIGTERM' | 'SIGKILL'): Promise<void> {
    this.expectedCode = signal === 'SIGTERM' ? 0 : null;
    this.child?.kill(signal);
    await this.ended;
  }
}
