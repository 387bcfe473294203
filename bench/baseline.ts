import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { Logger, run, type Runner } from 'graphile-worker';
import pg from 'pg';
import { folderOf } from '../test/support/folders.js';
import { IN_FLIGHT } from './measure.js';
import type { Model } from './model.js';
import { HOST_PACKAGES, install, PYTHON_PREFIX, PYTHON_VERSION } from './packages.js';
import { assertPrinted, type Workload } from './workloads.js';

const show = (path: string, at = path): string[] => ['--ro-bind-try', path, at];

/** Bubblewrap's arguments for a workload. One with packages keeps this machine's network, to reach the model. */
async function commandOf(workload: Workload, model: Model): Promise<string[]> {
  const { folder, command } = await install(workload);
  return [
    ...['--unshare-all', '--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--clearenv'],
    ...(workload.packages.length > 0 ? ['--share-net'] : []),
    ...Object.entries(model.variables).flatMap((variable) => ['--setenv', ...variable]),
    ...['/usr', '/lib', '/lib64', '/etc/ld.so.cache'].flatMap((path) => show(path)),
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp', '--chdir', '/agent'],
    ...(workload.runtime === 'NODE'
      ? show(dirname(process.execPath))
      : [...show(PYTHON_PREFIX), ...show(folderOf(), HOST_PACKAGES)]),
    ...show(folder, '/agent'),
    ...command,
  ];
}

/** What a team would assemble: graphile-worker, a fresh bubblewrap sandbox per job, and the result stored. */
export class Baseline {
  private readonly commands = new Map<string, string[]>();
  private readonly waiting = new Map<string, (printed: Promise<string>) => void>();
  private runner!: Runner;

  private constructor(
    private readonly pool: pg.Pool,
    private readonly model: Model,
  ) {}

  static async start(connectionString: string, model: Model): Promise<Baseline> {
    const pgPool = new pg.Pool({ connectionString, max: IN_FLIGHT + 4 });
    // A lost connection fails its query. Idle ones are lost when the cluster stops.
    const ignore = (): void => undefined;
    pgPool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
    await pgPool.query('create table results (id uuid primary key, printed text not null)');
    const baseline = new Baseline(pgPool, model);
    baseline.runner = await run({
      pgPool,
      concurrency: IN_FLIGHT,
      noHandleSignals: true,
      logger: new Logger(() => () => undefined),
      taskList: { run: (job) => baseline.handle(job as { id: string; name: string }) },
    });
    return baseline;
  }

  async run(workload: Workload): Promise<void> {
    if (!this.commands.has(workload.name))
      this.commands.set(workload.name, await commandOf(workload, this.model));
    const id = randomUUID();
    const printed = new Promise<string>((resolve) => this.waiting.set(id, resolve));
    await this.runner.addJob('run', { id, name: workload.name });
    assertPrinted(workload, await printed);
  }

  /** One durable commit of one row. */
  private async store(id: string, printed: string): Promise<void> {
    await this.pool.query({
      name: 'store',
      text: 'insert into results values ($1, $2)',
      values: [id, printed],
    });
  }

  /** An empty database in the same cluster. Returns its name. */
  async createDatabase(): Promise<string> {
    const name = `bench_${randomUUID().slice(0, 8)}`;
    await this.pool.query(`create database ${name}`);
    return name;
  }

  async describe(): Promise<string> {
    const { rows } = await this.pool.query<{ server_version: string }>('show server_version');
    return `Node ${process.versions.node}, Python ${PYTHON_VERSION}, PostgreSQL ${rows[0]?.server_version.split(' ')[0]}`;
  }

  async stop(): Promise<void> {
    await this.runner.stop();
    await this.pool.end();
  }

  private async handle({ id, name }: { id: string; name: string }): Promise<void> {
    const stored = this.execute(id, name);
    this.waiting.get(id)?.(stored);
    this.waiting.delete(id);
    await stored;
  }

  private async execute(id: string, name: string): Promise<string> {
    const child = spawn('bwrap', this.commands.get(name) ?? [], { stdio: ['ignore', 'pipe', 'inherit'] });
    const [printed] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    await this.store(id, printed);
    return printed;
  }
}
