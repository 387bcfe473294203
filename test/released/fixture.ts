import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createDatabase, withClient } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { FIXTURE_VARIABLES } from './world.js';

const pathOf = (format: number, name: string) => join(import.meta.dirname, `format-${format}`, name);

/** The keys that the release gave out, and what it said of its runs, versions and snapshot. */
export const factsOf = (format: number) => JSON.parse(readFileSync(pathOf(format, 'facts.json'), 'utf8'));

/** Restores a fixture as if it had been written a day ago, whatever the date. Gives the options of its server. */
export async function restore(format: number) {
  const database = await createDatabase({ migrated: false });
  await withClient(database, async (client) => {
    await client.query(readFileSync(pathOf(format, 'database.sql'), 'utf8'));
    const age = `now() - interval '1 day' - timestamptz '${factsOf(format).writtenAt}'`;
    await client.query(`
      update pawl.approvals set expires_at = expires_at + (${age});
      update pawl.triggers set due_at = date_trunc('second', due_at + (${age}));
      select pawl_queue.reschedule_jobs(array[id], run_at => run_at + (${age})) from pawl_queue.jobs`);
  });
  const blobs = folderOf();
  cpSync(pathOf(format, 'blobs'), blobs, { recursive: true });
  return { database, flag: 'stored' as const, variables: { ...FIXTURE_VARIABLES, PAWL_BLOB_STORE: blobs } };
}
