import { Injectable } from '@nestjs/common';
import type { Caller } from '../access/index.js';
import { batchById, Database, MIB, prepared, Signals } from '../platform/index.js';
import { logSignal, runSignal, type RunSummary } from './run.entity.js';
import { RunsService } from './runs.service.js';

export interface LogChunk {
  /** Follow from here to go on after a lost connection. */
  position: number;
  text: string;
}

/** The inner select hides the number of ids, which would have PostgreSQL plan each call anew. */
const READ_WHOLE = prepared(
  `select id, (select string_agg(chunk, '' order by position) from pawl.run_logs where run_id = id) as log
   from unnest((select $1::uuid[])) as id`,
);

const READ_SIZES = prepared(
  `select id, (select coalesce(sum(length(chunk)), 0)::float8 from pawl.run_logs where run_id = id) as bytes
   from unnest((select $1::uuid[])) as id`,
);
/** The chunks after a position, until they make a MiB. */
const READ_PIECE = `select finished_at is not null as ended, news.* from pawl.agent_runs, lateral (
    select max(position) as position, string_agg(chunk, '' order by position) as log from (
      select position, chunk, sum(length(chunk)) over (order by position) - length(chunk) as bytes_before
      from pawl.run_logs where run_id = $1 and position > $2) as chunks
    where bytes_before < ${MIB}) as news
  where id = $1`;

interface Piece {
  ended: boolean;
  position: number | null;
  log: Buffer | null;
}

@Injectable()
export class RunLogsService {
  private readonly loadWhole = batchById((ids) =>
    this.database.rows<{ id: string; log: Buffer | null }>(READ_WHOLE, [ids]),
  );

  private readonly loadSize = batchById((ids) =>
    this.database.rows<{ id: string; bytes: number }>(READ_SIZES, [ids]),
  );

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly runs: RunsService,
  ) {}

  async read(caller: Caller, runId: string): Promise<string> {
    return this.textOf(await this.runs.get(caller, runId));
  }

  /** For a run that the caller has already been allowed to see. */
  async textOf({ id }: RunSummary): Promise<string> {
    return (await this.loadWhole(id))?.log?.toString() ?? '';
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
        news = await this.database.row<Piece>(READ_PIECE, [id, position]);
        position = news?.position ?? position;
        if (news?.log) yield { position, text: news.log.toString() };
      } while (news?.log && news.log.length >= MIB);
      if (!news || news.ended) return;
    }
  }
}
