import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { NestFactory } from '@nestjs/core';
import { adminCaller } from '../access/index.js';
import { BuildsService } from '../builds/index.js';
import { PawlModule } from '../pawl.module.js';
import { hasCode } from '../platform/index.js';
import { FlagFlipsService } from '../releases/index.js';
import { trySandbox } from '../sandbox/index.js';
import { PrivatePostgres } from './private-postgres.js';
import { withMigrator } from './schema.js';
import { loadServerSettings } from './server.settings.js';

const NOT_TRIED = 'Not tried, until the above is mended.';

/** Runs one check, which returns what it found or throws with the fix. Gives whether it passed. */
export type Check = (name: string, work: () => Promise<string>) => Promise<boolean>;

/** Checks that this machine can serve: on `DATABASE_URL` if that is set, and otherwise as `pawl dev` would. */
export async function examineMachine(check: Check): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-doctor-'));
  let postgres = null as PrivatePostgres | null;
  let configured = '';
  try {
    const hasSandbox = await check('sandbox', () => trySandbox(process.env));
    const hasDatabase = await check('database', async () => {
      configured = await findDatabase();
      if (configured) return checkDatabase(configured);
      // A private PostgreSQL starts in bubblewrap too.
      if (!hasSandbox) throw new Error(NOT_TRIED);
      postgres = await PrivatePostgres.start(join(folder, 'postgres'));
      return 'DATABASE_URL is unset. A private PostgreSQL starts, so `pawl dev` can serve.';
    });
    await check('runtimes', async () => {
      if (!hasSandbox || !hasDatabase) throw new Error(NOT_TRIED);
      return tryRuntimes(postgres?.url() ?? configured, folder, postgres !== null);
    });
  } finally {
    await postgres?.stop();
    await rm(folder, { recursive: true, force: true });
  }
}

async function findDatabase(): Promise<string> {
  try {
    return (await loadServerSettings()).database;
  } catch (error) {
    if (hasCode(error, 'BAD_SETTING') && !process.env.DATABASE_URL?.trim()) return '';
    throw error;
  }
}

async function checkDatabase(database: string): Promise<string> {
  const { pending, drift } = await withMigrator(database, async (migrator) => {
    const pending = await migrator.pending();
    return { pending, drift: pending.length > 0 ? [] : await migrator.drift() };
  }).catch((error: NodeJS.ErrnoException) => {
    if (hasCode(error, 'BAD_SETTING')) throw error;
    throw new Error(`${error.message || error.code}. Start PostgreSQL, or correct DATABASE_URL.`);
  });
  if (pending.length > 0) throw new Error(`${pending.length} migrations are pending. Run: pawl db migrate`);
  if (drift.length > 0)
    throw new Error('The schema has been altered. For the difference, run: pawl db check');
  return 'DATABASE_URL answers, and its schema is up to date.';
}

/** In a scratch folder, so that nothing in the real one comes to belong to whoever ran this. */
async function tryRuntimes(database: string, folder: string, migrate: boolean): Promise<string> {
  const variables = { ...process.env, PAWL_BLOB_STORE: undefined, PAWL_DATA_DIR: folder };
  const app = await NestFactory.createApplicationContext(
    PawlModule.forRoot({ database, variables, migrate, worker: false }),
    { logger: false, abortOnError: false },
  );
  try {
    const caller = adminCaller('doctor');
    await app.get(BuildsService).trial(caller);
    const [problem] = await app.get(FlagFlipsService).problems(caller);
    if (problem) throw new Error(problem.message);
    return 'A Python agent and a TypeScript agent were built, and ran in the sandbox.';
  } finally {
    await app.close();
  }
}
