import { Injectable, type OnModuleInit } from '@nestjs/common';
import { In, Not } from 'typeorm';
import { Database, type Sql } from '../../platform/database/index.js';
import { MachineFault } from '../../platform/index.js';
import { Fitness } from '../../platform/queue/index.js';
import { InstallationKey } from './installation-key.entity.js';
import { Keyring, KeyringSettings } from './keyring.js';
import { FORGET_TOKENS_UNDER_KEYS } from './secret.store.js';

/** What a job needs of its worker, if it may encrypt or sign. */
export const INSTALLATION_KEY = 'installation-key';

const LOCK_KEYS = 'lock table pawl.installation_keys in exclusive mode';

/** Keeps a process that shares no key with the installation from storing what no other could read. */
@Injectable()
export class InstallationKeys implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly settings: KeyringSettings,
    private readonly keyring: Keyring,
    private readonly fitness: Fitness,
  ) {}

  async onModuleInit(): Promise<void> {
    this.fitness.define(INSTALLATION_KEY, async () => {
      const refusal = await this.join();
      if (refusal) throw refusal;
    });
    if (await this.join()) await this.fitness.examine([INSTALLATION_KEY]);
  }

  /** From now on, it is not enough for a process to start with an earlier key. */
  async retireAllBut(tx: Sql, id: string): Promise<void> {
    await tx.execute(LOCK_KEYS);
    await tx.repository(InstallationKey).delete({ id: Not(id) });
    await this.record(tx, id);
  }

  /** The first process founds the installation. A later one that has a known key vouches for its own first key. */
  private async join(): Promise<MachineFault | null> {
    const lost = this.settings.lostKeyIds?.split(/[\s,]+/) ?? [];
    const refusal = await this.database.transaction(async (tx) => {
      await tx.execute(LOCK_KEYS);
      const keys = tx.repository(InstallationKey);
      if (lost.length > 0) {
        await keys.delete({ id: In(lost) });
        // Nobody can set these again, and no call would go out while they are unreadable.
        await tx.execute(FORGET_TOKENS_UNDER_KEYS, { ids: lost });
      }
      const known = (await keys.find({ order: { id: 'ASC' } })).map(({ id }) => id);
      if (known.length > 0 && !known.some((id) => this.keyring.has(id))) return strangerTo(known);
      await this.record(tx, this.keyring.firstId);
      return null;
    });
    this.keyring.refusal = refusal;
    return refusal;
  }

  private async record(tx: Sql, id: string): Promise<void> {
    await tx.repository(InstallationKey).upsert({ id }, ['id']);
  }
}

const strangerTo = (ids: string[]): MachineFault =>
  new MachineFault(
    'KEY_UNAVAILABLE',
    "This process has none of the installation's encryption keys, so it encrypts and signs nothing. " +
      'Give it the same PAWL_ENCRYPTION_KEYS as the others. ' +
      `If the keys are lost for good, start it with PAWL_LOST_KEY_IDS=${ids.join()}.`,
    INSTALLATION_KEY,
  );
