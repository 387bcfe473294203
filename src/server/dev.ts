import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Logger } from '@nestjs/common';
import { generateKey, SessionsService } from '../access/index.js';
import { signInPath } from '../api/index.js';
import { FlagSource, VERSIONED_DISPATCH } from '../flags/index.js';
import { checkSandbox } from '../sandbox/index.js';
import { PrivatePostgres } from './private-postgres.js';
import { startServer, type Server } from './server.js';
import { TextLogger } from './text-logger.js';

export interface DevServer extends Server {
  adminKey: string;
  /** True the first time that it serves from this data folder. */
  isNew: boolean;
}

/** A link that signs a browser in to the dashboard as the admin, once. */
export async function signInLink({ app, url, adminKey }: DevServer): Promise<string> {
  return url + signInPath(await app.get(SessionsService).createLink(adminKey));
}

/** Lends a server on loopback, with a PostgreSQL cluster of its own in the data folder. */
export async function withDevServer<T>(
  folder: string,
  port: number,
  use: (server: DevServer) => Promise<T>,
): Promise<T> {
  await checkSandbox(process.env);
  const dataDir = resolve(folder);
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  // The key file is written last, so a first start that was cut short is simply made again.
  const keyFile = join(dataDir, 'admin-key');
  const isNew = !existsSync(keyFile);
  const ownKey = isNew ? generateKey() : (await readFile(keyFile, 'utf8')).trim();
  const adminKey = process.env.PAWL_ADMIN_KEY?.trim() || ownKey;

  const postgres = await PrivatePostgres.start(join(dataDir, 'postgres'));
  postgres.onNews = (news) => new Logger('Database').warn(news);
  try {
    // A private database must not share a blob store: it would collect what the other one still needs.
    const variables = {
      ...process.env,
      PAWL_BLOB_STORE: undefined,
      PAWL_DATA_DIR: dataDir,
      PAWL_ADMIN_KEY: adminKey,
    };
    const logger = new TextLogger({ logLevels: ['warn'] });
    const server = await startServer({
      database: postgres.url(),
      host: '127.0.0.1',
      port,
      variables,
      logger,
    });
    try {
      if (isNew) {
        await server.app.get(FlagSource).set(VERSIONED_DISPATCH, true);
        await writeFile(keyFile, `${ownKey}\n`, { mode: 0o600 });
      }
      return await use({ ...server, adminKey, isNew });
    } finally {
      await server.app.close();
    }
  } finally {
    await postgres.stop();
  }
}
