import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import pg from 'pg';
import { PrivatePostgres } from '../src/server/private-postgres.js';

const MAX_CONNECTIONS = 130;

/** PostgreSQL with durable commits, and the ways to break it. Each process has a role and a way in of its own. */
export class Postgres {
  private server?: PrivatePostgres;
  private readonly sockets: string;

  constructor(private readonly folder: string) {
    mkdirSync((this.sockets = join(folder, 'sockets')));
  }

  async start(): Promise<void> {
    const settings = { unix_socket_directories: this.sockets, max_connections: `${MAX_CONNECTIONS}` };
    this.server = await PrivatePostgres.start(join(this.folder, 'postgres'), settings);
  }

  async stop(): Promise<void> {
    await this.server?.stop();
  }

  /** Gives the process its URL. */
  async admit(name: string): Promise<string> {
    await this.sql(`create role "${name}" superuser login`);
    symlinkSync(this.sockets, this.wayOf(name));
    return `postgres://${name}@localhost/postgres?host=${this.wayOf(name)}`;
  }

  async sql<T>(text: string, values?: unknown[]): Promise<T[]> {
    const client = await this.connect();
    return (await client.query(text, values).finally(() => client.end())).rows as T[];
  }

  /** When a backend is killed, PostgreSQL ends all the others and recovers from its write-ahead log. */
  async crash(): Promise<void> {
    const client = await this.connect();
    const { rows } = await client.query<{ pid: number }>('select pg_backend_pid() as pid');
    for (const { pid } of rows) process.kill(pid, 'SIGKILL');
    await client.end();
  }

  async cutOff(name: string, meanwhile: () => Promise<void>): Promise<void> {
    rmSync(this.wayOf(name));
    await this.sql('select pg_terminate_backend(pid) from pg_stat_activity where usename = $1', [name]);
    await meanwhile();
    symlinkSync(this.sockets, this.wayOf(name));
  }

  /** Takes every free connection, and then the places of those in Pawl's pools. */
  async crowd(meanwhile: () => Promise<void>): Promise<void> {
    const first = await this.connect();
    const hogs = [first];
    const hog = (): Promise<unknown> =>
      this.connect().then(
        (client) => hogs.push(client),
        () => null,
      );
    const fill = async (): Promise<void> => {
      while ((await Promise.all(Array.from({ length: 10 }, hog))).some(Boolean));
    };
    const evict = `select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'pawl'`;
    await fill();
    // Pawl's processes race for the places, and win a few.
    for (let round = 0; round < 10 && (await first.query(evict)).rowCount; round++) await fill();
    await meanwhile();
    await Promise.all(hogs.map((client) => client.end()));
  }

  private wayOf(name: string): string {
    return join(this.folder, `${name}.sockets`);
  }

  private async connect(): Promise<pg.Client> {
    const client = new pg.Client(`postgres://pawl@localhost/postgres?host=${this.sockets}`);
    await client.on('error', () => undefined).connect();
    return client;
  }
}
