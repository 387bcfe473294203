import { Column, Entity, PrimaryColumn } from 'typeorm';
import { sha256, type FileTree, type Sql } from '../platform/index.js';
import type { FileIndex } from './version.entity.js';

/** A file's bytes, stored once however many versions hold them. */
@Entity('file_contents')
export class FileContent {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'file_contents_pkey' }) digest!: string;
  @Column('bytea') content!: Buffer;
}

export async function storeFiles(sql: Sql, files: FileTree): Promise<FileIndex> {
  const hashed = [...files].map(([path, content]) => ({ path, content, digest: sha256(content) }));
  let offset = 1;
  const spans = hashed.map(({ digest, content: { length } }) => ({
    digest,
    start: (offset += length) - length,
    length,
  }));
  // One bytea goes over the wire as it is, where an array of them would be spelled out in hex.
  // The order keeps two saves that share files from deadlocking.
  await sql.execute(
    `insert into pawl.file_contents (digest, content)
     select digest, substring($2::bytea from start for length)
     from json_to_recordset($1) as span (digest text, start int, length int)
     order by digest on conflict do nothing`,
    [JSON.stringify(spans), Buffer.concat([...files.values()])],
  );
  return Object.fromEntries(hashed.map(({ path, digest }) => [path, digest]));
}

export async function readFiles(sql: Sql, versionId: string): Promise<FileTree> {
  const rows = await sql.rows<{ path: string; content: Buffer }>(
    `select file.key as path, (select content from pawl.file_contents where digest = file.value)
     from pawl.agent_versions, jsonb_each_text(files) as file
     where id = $1 order by file.key collate "C"`,
    [versionId],
  );
  return new Map(rows.map(({ path, content }) => [path, content]));
}
