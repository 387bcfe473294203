import { Injectable } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import { batchById, Database, Signals } from '../../platform/database/index.js';
import { MIB, type ResponseRoom } from '../../platform/index.js';
import { logSignal, runSignal, type RunSummary } from '../run.entity.js';
import { RunsService } from '../runs.service.js';
import { READ_PIECE, READ_SIZES, READ_WHOLE, type Piece } from './run-log.store.js';

export interface LogChunk {
  /** Follow from here to go on after a lost connection. */
  position: number;
  text: string;
}

@Injectable()
export class RunLogsService {
  private readonly loadWhole = batchById((ids) => this.database.rows(READ_WHOLE, { ids }));
  private readonly loadSize = batchById((ids) => this.database.rows(READ_SIZES, { ids }));

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly runs: RunsService,
  ) {}

  async read(caller: Caller, runId: string): Promise<string> {
    return this.textOf(await this.runs.getSummary(caller, runId));
  }

  /** For a run that the caller has already been allowed to see. */
  async textOf({ id }: RunSummary): Promise<string> {
    return (await this.loadWhole(id))?.log?.toString() ?? '';
  }

  /** The same, if the response has room for it. */
  async textIn(room: ResponseRoom, run: RunSummary): Promise<string> {
    const { bytes = 0, log } = (await this.loadSize(run.id)) ?? {};
    return bytes === 0 ? '' : room.load(bytes, async () => log?.toString() ?? this.textOf(run));
  }

  async bytesOf({ id }: RunSummary): Promise<number> {
    return (await this.loadSize(id))?.bytes ?? 0;
  }

  /** Gives the log from `after` on, as it is written, and ends with the run. */
  async *follow({ id }: RunSummary, after = 0, signal?: AbortSignal): AsyncGenerator<LogChunk> {
    let position = after;
    for await (const _ of this.signals.changes([logSignal(id), runSignal(id)], signal)) {
      let news: Piece | null;
      do {
        news = await this.database.row(READ_PIECE, { id, position });
        position = news?.position ?? position;
        if (news?.log) yield { position, text: news.log.toString() };
      } while (news?.log && news.log.length >= MIB);
      if (!news || news.ended) return;
    }
  }
}
