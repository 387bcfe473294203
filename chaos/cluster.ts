import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import pg from 'pg';
import { PrivatePostgres } from '../src/server/private-postgres.js';
import { Client } from '../test/support/client.js';
import { startS3 } from '../test/support/s3.js';
import { BlobProxy } from './blob-proxy.js';
import { PawlProcess } from './pawl-process.js';
import type { Random } from './random.js';

const ADMIN_KEY = 'the-admin-key-of-the-chaos-run';

/** Two servers, three workers, PostgreSQL with durable commits, and an S3 server, all on this machine. */
export class Cluster {
  servers: PawlProcess[] = [];
  workers: PawlProcess[] = [];
  blobs!: BlobProxy;
  private postgres?: PrivatePostgres;
  private readonly sockets: string;
  private readonly closers: (() => unknown)[] = [];

  constructor(
    readonly folder: string,
    readonly workerTimeoutSeconds: number,
  ) {
    mkdirSync((this.sockets = join(folder, 'sockets')));
  }

  get processes(): PawlProcess[] {
    return [...this.servers, ...this.workers];
  }

  private get database(): string {
    return `postgres://pawl@localhost/postgres?host=${this.sockets}`;
  }

  /** `main` is the `pawl` command to run. */
  async start(main: string): Promise<void> {
    await this.startPostgres();
    const s3 = await startS3(join(this.folder, 's3'));
    this.closers.push(s3.stop);
    this.blobs = new BlobProxy(s3.variables.PAWL_S3_ENDPOINT);
    const variables = {
      ...s3.variables,
      PAWL_S3_ENDPOINT: await this.listen(this.blobs.answer),
      DATABASE_URL: this.database,
      PAWL_ADMIN_KEY: ADMIN_KEY,
      PAWL_ENCRYPTION_KEYS: 'the-encryption-key-of-the-chaos-run',
      PAWL_EGRESS_ALLOW: '127.0.0.1',
      PAWL_WORKER: 'false',
      PAWL_RATE_LIMIT: '0',
      PAWL_RUN_SLOTS: '6',
      PAWL_DRAIN_SECONDS: '0',
      PAWL_WORKER_TIMEOUT_SECONDS: `${this.workerTimeoutSeconds}`,
      PAWL_LOG_FORMAT: 'json',
    };
    const named = (command: string) => (name: string) =>
      new PawlProcess(name, this.folder, [main, command], variables);
    this.servers = ['server-1', 'server-2'].map(named('serve'));
    this.workers = ['worker-1', 'worker-2', 'worker-3'].map(named('worker'));
    await Promise.all(this.processes.map((each) => each.start()));
  }

  async stop(): Promise<void> {
    await Promise.all(this.processes.map((each) => each.stop('SIGKILL')));
    await Promise.all(this.closers.map((close) => close()));
    await this.stopPostgres();
  }

  /** The admin's client of either server, whether or not that one is up. */
  client(random: Random): Client {
    return new Client(random.pick(this.servers).url, ADMIN_KEY);
  }

  /** Serves on loopback until the cluster stops, and returns the URL. */
  async listen(listener: RequestListener): Promise<string> {
    const server = createServer(listener).listen(0, '127.0.0.1');
    this.closers.push(() => server.close().closeAllConnections());
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  async sql<T>(text: string, values?: unknown[]): Promise<T[]> {
    return this.withConnection(async (client) => (await client.query(text, values)).rows as T[]);
  }

  async startPostgres(): Promise<void> {
    const settings = { unix_socket_directories: this.sockets, max_connections: '200' };
    this.postgres = await PrivatePostgres.start(join(this.folder, 'postgres'), settings);
  }

  async stopPostgres(): Promise<void> {
    await this.postgres?.stop();
  }

  /** When a backend is killed, PostgreSQL ends all the others and recovers from its write-ahead log. */
  crashPostgres(): Promise<void> {
    return this.withConnection(async (client) => {
      const { rows } = await client.query<{ pid: number }>('select pg_backend_pid() as pid');
      for (const { pid } of rows) process.kill(pid, 'SIGKILL');
    });
  }

  private async withConnection<T>(use: (client: pg.Client) => Promise<T>): Promise<T> {
    const client = new pg.Client(this.database).on('error', () => undefined);
    await client.connect();
    return use(client).finally(() => client.end());
  }
}
