import { Injectable } from '@nestjs/common';
import type { Caller } from '../access/index.js';
import { batchById, Database, DomainError } from '../platform/index.js';

/** A trigger or a notifier acts for the keys that set it, and only while none of them is revoked. */
export interface Sponsored {
  keyIds: string[];
}

/** Empty for the admin and for an embedding application, which have no key to revoke. */
export const keyIdsOf = ({ keyId }: Caller): string[] => (keyId ? [keyId] : []);

/** SQL. A change may leave part of what earlier keys set, such as a URL that they know, so they stay. */
export const withKeys = (column: string, parameter: string): string =>
  `array(select unnest(${column}) union select unnest(${parameter}::uuid[]))`;

/** Nothing is stored at a revocation, so it holds at once, also for a save that was under way. */
@Injectable()
export class Sponsors {
  private readonly loadRevoked = batchById((ids) =>
    this.database.rows<{ id: string }>(
      'select id from pawl.api_keys where id = any($1) and revoked_at is not null',
      [ids],
    ),
  );

  private readonly loadLabels = batchById((ids) =>
    this.database.rows<{ id: string; labels: string[] }>(
      `select id, array_agg(label order by label) as labels from (
         select unnest(key_ids) as id, kind || ':' || name as label from pawl.triggers
         union all select unnest(key_ids), 'notifier:' || name from pawl.notifiers) as sponsored
       where id = any($1) group by id`,
      [ids],
    ),
  );

  constructor(private readonly database: Database) {}

  async anyRevoked({ keyIds }: Sponsored): Promise<boolean> {
    return (await Promise.all(keyIds.map((id) => this.loadRevoked(id)))).some(Boolean);
  }

  async assertNoneRevoked(sponsored: Sponsored, command: string): Promise<void> {
    if (await this.anyRevoked(sponsored))
      throw new DomainError('KEY_REVOKED', `A key that set it has been revoked. Check it, then: ${command}`);
  }

  /** What a key has set, as the change log names it. For a key that the caller has been allowed to see. */
  async labelsOf(keyId: string): Promise<string[]> {
    return (await this.loadLabels(keyId))?.labels ?? [];
  }
}
