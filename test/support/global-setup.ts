import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
// Jest does not map `.js` to `.ts` here.
import { PrivatePostgres } from '../../src/server/private-postgres.ts';

/** One cluster and one scratch folder serve the whole test run. */
export default async function setUp() {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-test-'));
  const postgres = await PrivatePostgres.start(join(folder, 'postgres'), {
    fsync: 'off',
    max_connections: '400',
  });
  Object.assign(globalThis, { postgres });
  process.env.TEST_FOLDER = folder;
  process.env.TEST_DATABASE_URL = postgres.url();
}
