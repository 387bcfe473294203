import { Injectable } from '@nestjs/common';
import { assertEnvironmentExists, authorize, Scope, type Caller } from '../../access/index.js';
import { Database, isCounter, readPage, type Page, type PageRequest } from '../../platform/database/index.js';
import { DomainError } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { RunsService } from '../runs.service.js';
import { StoredFile, type NewFile, type RunFile } from './file.entity.js';
import { LIST_FILES } from './file.store.js';
import { RunFiles, type Content } from './run-files.js';

/** Takes files for params, and gives a run's files to whoever may see the run. */
@Injectable()
export class FilesService {
  constructor(
    private readonly database: Database,
    private readonly runs: RunsService,
    private readonly files: RunFiles,
  ) {}

  /** The file's id is the value of a `file` param. */
  async upload(
    caller: Caller,
    input: { environment?: string | null; name: string } & Content,
  ): Promise<NewFile> {
    const environment = authorize(caller, Scope.RUN, input.environment);
    await assertEnvironmentExists(this.database, environment);
    const file = await this.files.store(environment, input.name, input);
    await this.database.repository(StoredFile).insert({ ...file });
    return file;
  }

  async download(
    caller: Caller,
    runId: string,
    id: string,
  ): Promise<StoredFile & { stream: AsyncIterable<Buffer> }> {
    const file = await this.files.find((await this.runs.getSummary(caller, runId)).id, id);
    if (file) return { ...file, stream: this.files.read(file) };
    throw new DomainError('FILE_NOT_FOUND', 'The run has no file with this id.');
  }

  async list(caller: Caller, runId: string, page: PageRequest = {}): Promise<Page<RunFile>> {
    return this.pageOf(await this.runs.getSummary(caller, runId), page);
  }

  /** For a run that the caller has already been allowed to see. Its params come first. */
  pageOf({ id }: RunSummary, page: PageRequest): Promise<Page<RunFile>> {
    return readPage<RunFile>(
      page,
      { of: ({ position }) => `${position}`, accepts: isCounter },
      (after, limit) => this.database.rows(LIST_FILES, { runId: id, after: Number(after), limit }),
    );
  }
}
