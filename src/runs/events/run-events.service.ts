import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import type { Caller } from '../../access/index.js';
import {
  Database,
  InjectRepository,
  isCounter,
  readPage,
  Signals,
  type Page,
  type PageRequest,
} from '../../platform/database/index.js';
import { MIB } from '../../platform/index.js';
import { runSignal, type RunSummary } from '../run.entity.js';
import { RunsService } from '../runs.service.js';
import { eventSignal, RunEventRow, type RunEvent } from './run-event.entity.js';
import { READ_EVENTS, READ_PROGRESS } from './run-event.store.js';

/** What one read takes into memory. */
const PIECE = { limit: 1000, maxBytes: 4 * MIB };

export type RunProgress = Pick<RunSummary, 'status' | 'attempt'> & { ended: boolean };

/** Reads the values that runs emit. */
@Injectable()
export class RunEventsService {
  constructor(
    @InjectRepository(RunEventRow) private readonly events: Repository<RunEventRow>,
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly runs: RunsService,
  ) {}

  async list(caller: Caller, runId: string, page: PageRequest = {}): Promise<Page<RunEvent>> {
    return this.pageOf(await this.runs.getSummary(caller, runId), page);
  }

  /** For a run that the caller has already been allowed to see. A page of large values ends early. */
  async pageOf({ id }: RunSummary, request: PageRequest): Promise<Page<RunEvent>> {
    const last = (await this.events.maximum('position', { runId: id })) ?? 0;
    const { nodes, pageInfo } = await readPage<RunEvent>(
      request,
      { of: ({ position }) => `${position}`, accepts: isCounter },
      (after, limit) => this.database.rows(READ_EVENTS, { ...PIECE, id, after: Number(after), limit }),
    );
    const hasNextPage = pageInfo.hasNextPage || Number(pageInfo.endCursor ?? request.after ?? 0) < last;
    return { nodes, pageInfo: { ...pageInfo, hasNextPage } };
  }

  /** Gives each value after that position once, in order, as it is emitted, and ends with the run. */
  async *follow(run: RunSummary, after = 0, signal?: AbortSignal): AsyncGenerator<RunEvent> {
    for await (const news of this.progress(run, after, signal)) if ('position' in news) yield news;
  }

  /** The same, and whenever it has caught up, how the run stood with those values emitted. */
  async *progress(
    { id }: RunSummary,
    after: number,
    signal?: AbortSignal,
  ): AsyncGenerator<RunEvent | RunProgress> {
    let position = Math.max(0, after);
    for await (const _ of this.signals.changes([eventSignal(id), runSignal(id)], signal)) {
      const progress = await this.database.row(READ_PROGRESS, { id });
      while (progress && position < progress.last) {
        const events = await this.database.rows(READ_EVENTS, { ...PIECE, id, after: position });
        yield* events;
        // There are none if retention has just removed the run.
        position = events.at(-1)?.position ?? Infinity;
      }
      if (progress) yield progress;
      if (!progress || progress.ended) return;
    }
  }
}
