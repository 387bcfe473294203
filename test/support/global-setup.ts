import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PrivatePostgres } from '../../src/server/private-postgres.js';

/** One cluster and one scratch folder serve the whole test run. */
export default async function setUp() {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-test-'));
  const postgres = await PrivatePostgres.start(join(folder, 'postgres'), {
    fsync: 'off',
    max_connections: '400',
  });
  process.env.TEST_FOLDER = folder;
  process.env.TEST_DATABASE_URL = postgres.url();
  return async () => {
    await postgres.stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  };
}
