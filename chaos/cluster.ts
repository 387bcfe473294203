import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Client } from '../test/support/client.js';
import { usePackageIndex } from '../test/support/package-index.js';
import { startS3 } from '../test/support/s3.js';
import { BlobProxy } from './blob-proxy.js';
import { PawlProcess } from './pawl-process.js';
import { Postgres } from './postgres.js';
import type { Random } from './random.js';
import { STAMPS } from './shop.js';

const ADMIN_KEY = 'the-admin-key-of-the-chaos-run';

/** Two servers, three workers, PostgreSQL, an S3 server and a package index, all on this machine. */
export class Cluster {
  servers: PawlProcess[] = [];
  workers: PawlProcess[] = [];
  /** A fourth worker, which only a fault starts. */
  spare!: PawlProcess;
  blobs!: BlobProxy;
  readonly postgres: Postgres;
  private readonly closers: (() => unknown)[] = [];

  constructor(
    readonly folder: string,
    readonly workerTimeoutSeconds: number,
  ) {
    this.postgres = new Postgres(folder);
  }

  get processes(): PawlProcess[] {
    return [...this.servers, ...this.workers, this.spare].filter(Boolean);
  }

  /** `main` is the `pawl` command to run. */
  async start(main: string): Promise<void> {
    await this.postgres.start();
    const s3 = await startS3(join(this.folder, 's3'));
    this.closers.push(s3.stop);
    this.blobs = new BlobProxy(s3.variables.PAWL_S3_ENDPOINT);
    const variables = {
      ...s3.variables,
      PAWL_S3_ENDPOINT: await this.listen(this.blobs.answer),
      ...(await this.startPackageIndex()),
      PAWL_ADMIN_KEY: ADMIN_KEY,
      PAWL_ENCRYPTION_KEYS: 'the-encryption-key-of-the-chaos-run',
      PAWL_EGRESS_ALLOW: '127.0.0.1',
      // No request goes there. A callback's path is sent to either server, as a load balancer would send it.
      PAWL_PUBLIC_URL: 'http://pawl.invalid',
      PAWL_WORKER: 'false',
      PAWL_RATE_LIMIT: '0',
      PAWL_RUN_SLOTS: '6',
      PAWL_WORKER_TIMEOUT_SECONDS: `${this.workerTimeoutSeconds}`,
      PAWL_LOG_FORMAT: 'json',
    };
    const make = async (name: string, command: string, own = {}): Promise<PawlProcess> => {
      const all = { ...variables, ...own, DATABASE_URL: await this.postgres.admit(name) };
      return new PawlProcess(name, this.folder, [main, command], all);
    };
    this.servers = [await make('server-1', 'serve'), await make('server-2', 'serve')];
    this.workers = [
      await make('worker-1', 'worker'),
      await make('worker-2', 'worker'),
      await make('worker-3', 'worker', { PAWL_DRAIN_SECONDS: '0' }),
    ];
    this.spare = await make('spare', 'worker');
    await Promise.all([...this.servers, ...this.workers].map((each) => each.start()));
  }

  async stop(): Promise<void> {
    await Promise.all(this.processes.map((each) => each.stop('SIGKILL')));
    await Promise.all(this.closers.map((close) => close()));
    await this.postgres.stop();
  }

  /** The admin's client of either server, whether or not that one is up. */
  client(random: Random): Client {
    return new Client(random.pick(this.servers).url, ADMIN_KEY);
  }

  /** Serves on loopback until the cluster stops, and returns the URL. */
  async listen(listener: RequestListener): Promise<string> {
    // A connection that is closed just as a call leaves would make its outcome unknown, with no fault at work.
    const server = createServer({ keepAliveTimeout: 0 }, listener).listen(0, '127.0.0.1');
    this.closers.push(() => server.close().closeAllConnections());
    await once(server, 'listening');
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  sql<T>(text: string, values?: unknown[]): Promise<T[]> {
    return this.postgres.sql(text, values);
  }

  private async startPackageIndex(): Promise<Record<string, string>> {
    let answer!: RequestListener;
    const url = await this.listen((request, response) => answer(request, response));
    const index = usePackageIndex((listener) => ((answer = listener), { url }));
    for (const version of STAMPS) index.wheel('stamp', version);
    return index.variables();
  }
}
