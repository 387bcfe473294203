import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Abstract, Type } from '@nestjs/common';
import { Database } from '../../src/platform/database/index.js';
import { startServer, type Server, type ServerOptions } from '../../src/server/server.js';
import { Client } from './client.js';
import { createDatabase } from './database.js';
import { folderOf } from './folders.js';
import { leftovers } from './leftovers.js';
import { ScriptedBuilder } from './scripted-builder.js';

export const ADMIN_KEY = 'the-admin-key-of-the-tests';
export const TEST_VARIABLES = { PAWL_ADMIN_KEY: ADMIN_KEY, PAWL_RATE_LIMIT: '0', PAWL_DRAIN_SECONDS: '0' };

export interface TestOptions extends Partial<ServerOptions> {
  /** `stored` leaves the variable unset, so that `setFlag` decides. Default: on. */
  flag?: boolean | 'stored';
}

/** A whole server in this process, on a database of its own, and the admin's client of it. */
export class TestPawl extends Client {
  private server?: Server;
  private options: TestOptions = {};
  database = '';
  dataDir = '';

  constructor() {
    super('', ADMIN_KEY);
  }

  /** Started again, it keeps its database, its data folder and the options that are not given anew. */
  async start(changes: TestOptions = {}) {
    this.options = { ...this.options, ...changes };
    const { flag = true, ...options } = this.options;
    this.database = options.database ?? (this.database || (await createDatabase()));
    this.dataDir = options.variables?.PAWL_DATA_DIR ?? (this.dataDir || folderOf());
    const variables = {
      ...TEST_VARIABLES,
      PAWL_DATA_DIR: this.dataDir,
      AGENT_VERSIONED_DISPATCH_ENABLED: flag === 'stored' ? undefined : `${flag}`,
      ...options.variables,
    };
    this.server = await startServer({
      host: '127.0.0.1',
      port: 0,
      logger: ['error'],
      ...options,
      builder: options.builder instanceof ScriptedBuilder ? options.builder.around : options.builder,
      database: this.database,
      variables,
    });
    this.url = this.server.url;
    return this;
  }

  async stop() {
    await this.server?.app.close();
    this.server = undefined;
  }

  async restart(changes: TestOptions = {}) {
    await this.stop();
    return this.start(changes);
  }

  /** Another server on the same database and data folder. It stops when the test ends. */
  sibling(options: TestOptions = {}) {
    const variables = { ...this.options.variables, PAWL_DATA_DIR: this.dataDir, ...options.variables };
    return startPawl({ ...this.options, ...options, database: this.database, variables });
  }

  get<T>(provider: Type<T> | Abstract<T>): T {
    return this.server!.app.get(provider as Type<T>, { strict: false });
  }

  sql(text: string, values: unknown[] = []) {
    const named = Object.fromEntries(values.map((value, index) => [`p${index + 1}`, value]));
    return this.get(Database).rows<any>(text.replace(/\$(\d+)/g, ' :p$1'), named);
  }
}

/** One server for all the tests of the file or the `describe` that calls this. */
export function usePawl(options: TestOptions | (() => TestOptions) = {}) {
  const pawl = new TestPawl();
  beforeAll(() => pawl.start(typeof options === 'function' ? options() : options));
  afterAll(() => pawl.stop());
  return pawl;
}

/** A server for one test. It stops when the test ends. */
export function startPawl(options: TestOptions = {}) {
  const pawl = new TestPawl();
  leftovers.test.push(() => pawl.stop());
  return pawl.start(options);
}

/** The variables of a server on another machine, which has been given this one's key. */
export const elsewhere = ({ dataDir }: TestPawl) => ({
  PAWL_DATA_DIR: folderOf(),
  PAWL_ENCRYPTION_KEYS: readFileSync(join(dataDir, 'keys', 'encryption-key'), 'utf8'),
});

/** An agent whose whole result is this text. */
export const saying = (text: string) => ({
  'agent.py': `import pawl\npawl.output(${JSON.stringify(text)})\n`,
});
