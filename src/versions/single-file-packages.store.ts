import type { Sql } from '../platform/database/index.js';
import type { FileTree } from '../platform/storage/index.js';
import { REQUIREMENTS_FILE, type Lock, type Runtime } from '../runtimes/index.js';
import { storeFiles } from './file-content.store.js';
import { SingleFilePackages } from './single-file-packages.entity.js';

export const findSingleFilePackages = (sql: Sql, runtime: Runtime): Promise<SingleFilePackages | null> =>
  sql.repository(SingleFilePackages).findOneBy({ runtime });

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
