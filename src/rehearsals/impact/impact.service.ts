import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../../access/index.js';
import { Database } from '../../platform/database/index.js';
import { DomainError } from '../../platform/index.js';
import { hydrateFrom } from '../../projects/index.js';
import { Journals } from '../../runs/index.js';
import { SnapshotsService, type Plan } from '../../snapshots/index.js';
import { impactOf, type Impact } from './impact.js';
import { READ_CALL_GROUPS } from './impact.store.js';

const DAYS = 7;

/** Rehearses authority. */
@Injectable()
export class ImpactService {
  constructor(
    private readonly database: Database,
    private readonly journals: Journals,
    private readonly snapshots: SnapshotsService,
  ) {}

  /** It tells of runs, so it takes READ. Null when the current snapshot is too damaged to compare with. */
  async of(caller: Caller, { proposed, previousDigest }: Plan): Promise<(Impact & { days: number }) | null> {
    const environment = authorize(caller, Scope.READ, proposed.snapshot.environment);
    // A run's id begins with the time of its dispatch.
    const firstId = uuid({ msecs: Date.now() - DAYS * 86_400_000 });
    const groups = await this.database.rows(READ_CALL_GROUPS, { environment, firstId });
    for (const { bodies, abridged } of groups)
      for (const [index, entry] of abridged.entries())
        if (entry)
          bodies[index] = (await this.journals.findBody(entry.runId, entry.position)) ?? Buffer.alloc(0);
    try {
      const current = previousDigest === null ? null : await this.snapshots.hydrate(previousDigest);
      return { days: DAYS, ...(await impactOf(groups, current, hydrateFrom(proposed))) };
    } catch (error) {
      if (error instanceof DomainError) return null;
      throw error;
    }
  }
}
