import { Injectable } from '@nestjs/common';
import { batchBy, batchById, Database } from '../platform/database/index.js';
import { READ_CASES, READ_LATEST, READ_PINS } from './rehearsal.store.js';
import type { CaseSummary, Rehearsal } from './rehearsal.entity.js';

/** For following a link from a record that the caller has already been allowed to see. One tick's reads share a query. */
@Injectable()
export class RehearsalRecords {
  readonly latestOf = batchBy<Rehearsal>(
    (rehearsal) => rehearsal.versionId,
    (ids) => this.database.rows(READ_LATEST, { ids }),
  );

  private readonly loadCases = batchById((ids) => this.database.rows(READ_CASES, { ids }));
  private readonly loadPins = batchById((ids) => this.database.rows(READ_PINS, { ids }));

  constructor(private readonly database: Database) {}

  /** The newest run first. */
  async casesOf(rehearsalId: string): Promise<CaseSummary[]> {
    return (await this.loadCases(rehearsalId))?.cases ?? [];
  }

  async pinsOf(agentId: string): Promise<string[]> {
    return (await this.loadPins(agentId))?.runIds ?? [];
  }
}
