import type { Sql } from '../platform/database/index.js';
import type { FileTree } from '../platform/storage/index.js';
import { REQUIREMENTS_FILE, type Lock, type Runtime } from '../runtimes/index.js';
import { storeFiles } from './file-content.store.js';
import { SingleFilePackages } from './single-file-packages.entity.js';

export const findSingleFilePackages = (sql: Sql, runtime: Runtime): Promise<SingleFilePackages | null> =>
  sql.repository(SingleFilePackages).findOneBy({ runtime });

/** There may be no row to lock yet. */
export async function lockSingleFilePackages(tx: Sql, runtime: Runtime): Promise<SingleFilePackages | null> {
  await tx.execute(`select pg_advisory_xact_lock(hashtextextended('single-file/' || :runtime, 0))`, {
    runtime,
  });
  return findSingleFilePackages(tx, runtime);
}

/** `files` holds the requirements file that asks for the specs. With no lock, single files get no package. */
export async function setSingleFilePackages(
  tx: Sql,
  { runtime, specs }: Pick<SingleFilePackages, 'runtime' | 'specs'>,
  files: FileTree,
  lock: Lock | null,
): Promise<void> {
  const packages = tx.repository(SingleFilePackages);
  if (!lock) return void (await packages.delete({ runtime }));
  const fileDigest = (await storeFiles(tx, files))[REQUIREMENTS_FILE[runtime]];
  await packages.upsert({ runtime, specs, fileDigest, lock }, ['runtime']);
}
