import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { Database, type Sql } from '../../platform/database/index.js';
import { DomainError, MIB } from '../../platform/index.js';
import { BlobStore, claimBlob } from '../../platform/storage/index.js';
import type { Run } from '../run.entity.js';
import { RunSettings } from '../runs.settings.js';
import { RUN_FILE, RunFileLink, StoredFile, type NewFile, type RunFile } from './file.entity.js';
import { FIND_FILE, LIST_PARAM_FILES, READ_TOTALS } from './file.store.js';

const MAX_FILES_PER_RUN = 1000;
const MAX_NAME_BYTES = 255;

export interface Content {
  /** If it is known ahead. */
  bytes?: number;
  stream: AsyncIterable<Uint8Array>;
}

/** Streams files to and from the blob store. Its methods serve callers that have been checked. */
@Injectable()
export class RunFiles {
  constructor(
    private readonly database: Database,
    private readonly settings: RunSettings,
    private readonly blobs: BlobStore,
  ) {}

  /** Stores the content. Unless the caller goes on to write the file's row, retention removes it again. */
  async store(environment: string, name: string, content: Content): Promise<NewFile> {
    assertName(name);
    const { maxFileMib } = this.settings;
    const assertFits = (size = 0): void => {
      if (size > maxFileMib * MIB)
        throw new DomainError(
          'LIMIT_EXCEEDED',
          `The file is over the limit of ${maxFileMib} MiB (PAWL_MAX_FILE_MIB).`,
        );
    };
    assertFits(content.bytes);
    let bytes = 0;
    async function* counted(): AsyncGenerator<Uint8Array> {
      for await (const chunk of content.stream) {
        assertFits((bytes += chunk.length));
        yield chunk;
      }
    }
    const digest = await this.blobs.put(counted(), (each) => claimBlob(this.database, RUN_FILE, each));
    return { id: randomUUID(), environment, name, bytes, digest };
  }

  /** Refuses one more result, of this size, if the run has no room for it. Gives how many files it has. */
  async assertRoom(runId: string, bytes: number, sql: Sql = this.database): Promise<number> {
    const { maxAttachedMib } = this.settings;
    const { files, attachedBytes } = await sql.one(READ_TOTALS, { runId });
    if (files < MAX_FILES_PER_RUN && attachedBytes + bytes <= maxAttachedMib * MIB) return files;
    throw new DomainError(
      'LIMIT_EXCEEDED',
      `A run can have ${MAX_FILES_PER_RUN} files, and attach ${maxAttachedMib} MiB in all (PAWL_MAX_ATTACHED_MIB).`,
    );
  }

  /** Makes a stored file a result of the run, whose row the transaction has locked. */
  async attach(tx: Sql, runId: string, file: NewFile): Promise<void> {
    const position = (await this.assertRoom(runId, file.bytes, tx)) + 1;
    await tx.repository(StoredFile).insert(file);
    await tx.repository(RunFileLink).insert({ runId, position, fileId: file.id });
  }

  /** Most runs have nothing that looks like one, and need no query. */
  async amongParams({ id, params }: Pick<Run, 'id' | 'params'>): Promise<RunFile[]> {
    return Object.values(params).some(isUuid) ? this.database.rows(LIST_PARAM_FILES, { runId: id }) : [];
  }

  async find(runId: string, id: string): Promise<StoredFile | null> {
    return isUuid(id) ? this.database.row(FIND_FILE, { runId, id }) : null;
  }

  /** The last chunk is held back until all of them have proved to be what was stored. */
  async *read({ digest }: StoredFile): AsyncGenerator<Buffer> {
    let held: Buffer | undefined;
    for await (const chunk of this.blobs.read(digest)) {
      if (held) yield held;
      held = chunk;
    }
    if (held) yield held;
  }
}

/** It becomes the last part of a path, in a sandbox and on whichever machine downloads it. */
function assertName(name: string): void {
  if (/^(?!\.\.?$)[^/\\\p{Cc}\p{Cs}]+$/u.test(name) && Buffer.byteLength(name) <= MAX_NAME_BYTES) return;
  throw new DomainError(
    'INVALID_INPUT',
    `A file's name has 1 to ${MAX_NAME_BYTES} bytes, with no slash, backslash or control character.`,
    { field: 'name' },
  );
}
