import { Column, Entity, PrimaryColumn } from 'typeorm';
import { prepared, sha256, type FileTree, type Sql } from '../platform/index.js';
import type { FileIndex } from './version.entity.js';

/** A file's bytes, stored once however many versions hold them. */
@Entity('file_contents')
export class FileContent {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'file_contents_pkey' }) digest!: string;
  @Column('bytea') content!: Buffer;
}

export interface PackedFiles {
  index: FileIndex;
  /** $1 and $2 of `INSERT_CONTENTS`. */
  values: [spans: string, bytes: Buffer];
}

// One bytea goes over the wire as it is, where an array of them would be spelled out in hex.
// The order keeps two saves that share files from deadlocking.
export const INSERT_CONTENTS = `
  insert into pawl.file_contents (digest, content)
  select digest, substring($2::bytea from start for length)
  from json_to_recordset($1) as span (digest text, start int, length int)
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
    values: [JSON.stringify(spans), Buffer.concat([...files.values()])],
  };
}

export async function storeFiles(sql: Sql, files: FileTree): Promise<FileIndex> {
  const { index, values } = packFiles(files);
  await sql.execute(INSERT_CONTENTS, values);
  return index;
}

const READ = prepared(
  `select file.key as path, (select content from pawl.file_contents where digest = file.value)
   from pawl.agent_versions, jsonb_each_text(files) as file
   where id = $1 and not exists (
     select from pawl.agent_versions other where other.id = $2 and other.files ->> file.key = file.value)
   order by file.key collate "C"`,
);

/** With `exceptAsIn`, it leaves out the files that this other version has too. */
export async function readFiles(sql: Sql, versionId: string, exceptAsIn?: string): Promise<FileTree> {
  const rows = await sql.rows<{ path: string; content: Buffer }>(READ, [versionId, exceptAsIn]);
  return new Map(rows.map(({ path, content }) => [path, content]));
}

export async function readContent(sql: Sql, digest: string): Promise<Buffer> {
  return (await sql.one<FileContent>('select content from pawl.file_contents where digest = $1', [digest]))
    .content;
}
