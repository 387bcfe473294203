import { columnsOf, computed, prepared, type Sql } from '../platform/database/index.js';
import { sha256 } from '../platform/index.js';
import type { FileTree } from '../platform/storage/index.js';
import { FileContent } from './file-content.entity.js';
import type { FileIndex } from './version.entity.js';

export interface PackedFiles {
  index: FileIndex;
  /** Where in `bytes` each file lies, as JSON. */
  spans: string;
  bytes: Buffer;
}

// One bytea goes over the wire as it is, where an array of them would be spelled out in hex.
// The order keeps two saves that share files from deadlocking.
export const INSERT_CONTENTS = `
  insert into pawl.file_contents (digest, content)
  select digest, substring(:files.bytes::bytea from start for length)
  from json_to_recordset(:files.spans) as span (digest text, start int, length int)
  order by digest on conflict do nothing`;

export function packFiles(files: FileTree): PackedFiles {
  const hashed = [...files].map(([path, content]) => ({ path, content, digest: sha256(content) }));
  let offset = 1;
  const spans = hashed.map(({ digest, content: { length } }) => ({
    digest,
    start: (offset += length) - length,
    length,
  }));
  return {
    index: Object.fromEntries(hashed.map(({ path, digest }) => [path, digest])),
    spans: JSON.stringify(spans),
    bytes: Buffer.concat([...files.values()]),
  };
}

export async function storeFiles(sql: Sql, tree: FileTree): Promise<FileIndex> {
  const files = packFiles(tree);
  await sql.execute(INSERT_CONTENTS, { files });
  return files.index;
}

/** Removes the contents that nothing refers to. It holds saves up, so give it a transaction of its own. */
export async function dropUnusedContents(tx: Sql): Promise<void> {
  // A save that finds its content stored locks no row, so only this waits for the version that will refer to it.
  await tx.execute('lock table pawl.file_contents in share row exclusive mode');
  await tx.execute(`
    delete from pawl.file_contents where digest in (
      select digest from pawl.file_contents
      except select file.value from pawl.agent_versions, jsonb_each_text(files) as file
      except select file_digest from pawl.single_file_packages)`);
}

const READ = prepared(
  `select file.key as path, (select content from pawl.file_contents where digest = file.value)
   from pawl.agent_versions, jsonb_each_text(files) as file
   where id = :versionId and not exists (
     select from pawl.agent_versions other where other.id = :exceptAsIn and other.files ->> file.key = file.value)
   order by file.key collate "C"`,
  computed<{ path: string }>('path'),
  columnsOf(FileContent, 'content'),
);

/** With `exceptAsIn`, it leaves out the files that this other version has too. */
export async function readFiles(sql: Sql, versionId: string, exceptAsIn?: string): Promise<FileTree> {
  const rows = await sql.rows(READ, { versionId, exceptAsIn });
  return new Map(rows.map(({ path, content }) => [path, content]));
}

export async function readContent(sql: Sql, digest: string): Promise<Buffer> {
  return (await sql.repository(FileContent).findOneByOrFail({ digest })).content;
}
