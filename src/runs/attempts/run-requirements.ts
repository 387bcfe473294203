import { Injectable } from '@nestjs/common';
import { Database } from '../../platform/database/index.js';
import type { Runtime } from '../../runtimes/index.js';
import { FIND_SIGNED_WITH, READ_NEEDS, READ_SEAL_KEYS } from './attempt.store.js';

/** What the runs that have not ended need of a worker. */
@Injectable()
export class RunRequirements {
  constructor(private readonly database: Database) {}

  /** Null for a run that any worker can end, since it was cancelled. */
  of(id: string): Promise<{ environment: string; runtime: Runtime | null; keyId: string | null } | null> {
    return this.database.row(READ_NEEDS, { id });
  }

  async sealKeyIds(): Promise<string[]> {
    return (await this.database.rows(READ_SEAL_KEYS)).map(({ id }) => id);
  }

  async includeKey(keyId: string): Promise<boolean> {
    return (await this.database.execute(FIND_SIGNED_WITH, { keyId })) > 0;
  }
}
