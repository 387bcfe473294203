import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../../access/index.js';
import { Database } from '../../platform/database/index.js';
import { DomainError, hasCode } from '../../platform/index.js';
import { hydrateFrom } from '../../projects/index.js';
import { Journals } from '../../runs/index.js';
import { SnapshotsService, type Plan } from '../../snapshots/index.js';
import { impactOf, type Impact } from './impact.js';
import { READ_CALL_GROUPS, type CallGroup, type StoredBody } from './impact.store.js';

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
    const groups = await this.withBodies(
      await this.database.rows(READ_CALL_GROUPS, { environment, firstId }),
    );
    try {
      const current = previousDigest === null ? null : await this.snapshots.hydrate(previousDigest);
      return { days: DAYS, ...(await impactOf(groups, current, hydrateFrom(proposed))) };
    } catch (error) {
      if (error instanceof DomainError) return null;
      throw error;
    }
  }

  /** A run's prompts are put together at once, since each needs the ones before it. */
  private async withBodies(groups: CallGroup<StoredBody>[]): Promise<CallGroup[]> {
    const abridged = new Map<string, number[]>();
    for (const body of groups.flatMap(({ bodies }) => bodies))
      if (typeof body !== 'string')
        abridged.set(body.runId, [...(abridged.get(body.runId) ?? []), body.position]);
    const whole = new Map<string, Map<number, Buffer>>();
    for (const [runId, positions] of abridged) whole.set(runId, await this.wholeBodies(runId, positions));
    const read = (body: StoredBody): Buffer =>
      typeof body === 'string'
        ? Buffer.from(body, 'base64')
        : (whole.get(body.runId)?.get(body.position) ?? Buffer.alloc(0));
    return groups.map((group) => ({ ...group, bodies: group.bodies.map(read) }));
  }

  /** There are none if retention has just removed the run. */
  private wholeBodies(runId: string, positions: number[]): Promise<Map<number, Buffer>> {
    return this.journals.wholeBodies(runId, positions).catch((error: unknown) => {
      if (hasCode(error, 'JOURNAL_BROKEN')) return new Map<number, Buffer>();
      throw error;
    });
  }
}
