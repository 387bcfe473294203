import { Injectable } from '@nestjs/common';
import { Scope, type Caller } from '../access/index.js';
import { batchById, Database } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { labelOf, type Trigger } from './trigger.entity.js';
import { LABELS_BY_KEY, REVOKED_KEYS } from './trigger.store.js';

/** A trigger or a notifier acts for the keys that set it, and only while none of them is revoked. */
export interface Sponsored {
  keyIds: string[];
}

/** There is no key for the admin or for an embedding application, which cannot be revoked. */
export const sponsorOf = ({ actor, keyId }: Caller): Sponsored & Pick<Caller, 'actor'> => ({
  actor,
  keyIds: keyId ? [keyId] : [],
});

/** Nothing is stored at a revocation, so it holds at once, also for a save that was under way. */
@Injectable()
export class Sponsors {
  private readonly loadRevoked = batchById((ids) => this.database.rows(REVOKED_KEYS, { ids }));
  private readonly loadLabels = batchById((ids) => this.database.rows(LABELS_BY_KEY, { ids }));

  constructor(private readonly database: Database) {}

  async anyRevoked({ keyIds }: Sponsored): Promise<boolean> {
    return (await Promise.all(keyIds.map((id) => this.loadRevoked(id)))).some(Boolean);
  }

  async assertNoneRevoked(sponsored: Sponsored, command: string): Promise<void> {
    if (await this.anyRevoked(sponsored))
      throw new DomainError('KEY_REVOKED', `A key that set it has been revoked. Check it, then: ${command}`);
  }

  /** Who a trigger acts as, if it still may. */
  async callerOf(trigger: Trigger): Promise<Caller> {
    const { environment, kind, name, keyIds, createdBy } = trigger;
    await this.assertNoneRevoked(trigger, `pawl ${kind}s resume ${name}`);
    return { environment, scopes: [Scope.RUN], actor: labelOf(trigger), sponsors: [...keyIds, createdBy] };
  }

  /** What a key has set, as the change log names it. For a key that the caller has been allowed to see. */
  async labelsOf(keyId: string): Promise<string[]> {
    return (await this.loadLabels(keyId))?.labels ?? [];
  }
}
