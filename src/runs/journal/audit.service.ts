import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { authorize, Scope, type Caller } from '../../access/index.js';
import {
  batchById,
  Database,
  isCounter,
  readPage,
  type Page,
  type PageRequest,
} from '../../platform/database/index.js';
import { DomainError, MachineFault } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';
import { READ_COSTS } from '../run.store.js';
import { maskCallbacks } from '../waits/callback-token.js';
import type { Entry } from './entry.js';
import { JournalBlobs } from './journal-blobs.js';
import { BODY_PREVIEW_BYTES, READ_PREVIEWS } from './journal.store.js';
import { Journals } from './journals.js';
import { READ_OUTLINE } from './outline.store.js';

export type AuditEntry = Entry & { body: string; bodyBytes: number };
type RunRef = Pick<RunSummary, 'id' | 'environment'>;

/** What only a replay, or a look at one entry, has use for. */
const NOT_OUTLINED = ['seen', 'key', 'headers', 'strand', 'prompt', 'amid'];

/** A run's journal, as people read it. */
@Injectable()
export class AuditService {
  private readonly loadCost = batchById((ids) => this.database.rows(READ_COSTS, { ids }));

  constructor(
    private readonly database: Database,
    private readonly journals: Journals,
    private readonly blobs: JournalBlobs,
  ) {}

  /** Oldest first. */
  async entries(caller: Caller, run: RunRef, page: PageRequest = {}): Promise<Page<AuditEntry>> {
    authorize(caller, Scope.READ, run.environment);
    return readPage(
      page,
      { of: ({ position }) => `${position}`, accepts: isCounter },
      async (after, limit) => {
        const rows = await this.database.rows(READ_PREVIEWS, { runId: run.id, after: after ?? 0, limit });
        const abridged = rows.filter(({ abridgement }) => abridgement).map(({ position }) => position);
        const bodies = await this.journals.wholeBodies(run.id, abridged, BODY_PREVIEW_BYTES);
        for (const { detail } of rows) delete detail.seen;
        return rows.map(({ abridgement, ...row }): AuditEntry => ({
          ...row,
          body: maskCallbacks((bodies.get(row.position) ?? row.body).toString()),
          bodyBytes: abridgement?.bytes ?? row.bodyBytes,
        }));
      },
    );
  }

  /** Many entries at once, with little of each. */
  async outline(caller: Caller, run: RunRef, after: number): Promise<AuditEntry[]> {
    authorize(caller, Scope.READ, run.environment);
    const rows = await this.database.rows(READ_OUTLINE, { runId: run.id, after });
    for (const { detail } of rows) for (const name of NOT_OUTLINED) Reflect.deleteProperty(detail, name);
    return rows.map((row): AuditEntry => ({ ...row, body: maskCallbacks(row.body.toString()) }));
  }

  async body(caller: Caller, run: RunRef, position: number): Promise<Buffer | null> {
    authorize(caller, Scope.READ, run.environment);
    const body = await this.journals.findBody(run.id, position);
    return body && Buffer.from(maskCallbacks(body.toString('latin1')), 'latin1');
  }

  /** Why the journal does not verify. Null when it does. */
  async findFault(caller: Caller, run: RunRef): Promise<string | null> {
    authorize(caller, Scope.READ, run.environment);
    try {
      for (const { detail } of await this.journals.read(run.id))
        if ('blob' in detail && detail.blob)
          await finished(Readable.from(this.blobs.read(detail.blob)).resume());
      return null;
    } catch (error) {
      if (error instanceof DomainError || error instanceof MachineFault) return error.message;
      throw error;
    }
  }

  /** With the runs below it. For a run that the caller has already been allowed to see. */
  async costOf({ id }: RunRef): Promise<number> {
    return roundUsd((await this.loadCost(id))?.costUsd ?? 0);
  }
}

/** Takes off the noise that adding floats leaves, so that three times $0.02 is $0.06. */
export const roundUsd = (usd: number): number => Number(usd.toFixed(12));
