import { createHmac } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Keyring } from '../../access/index.js';
import { DomainError } from '../../platform/index.js';
import type { ChainedEntry, Entry } from './entry.js';

/** Where a journal ends. */
export interface Head {
  position: number;
  mac: string;
}

export const EMPTY: Head = { position: 0, mac: '' };

export const broken = (fault: string): DomainError =>
  new DomainError('JOURNAL_BROKEN', `The run's journal cannot be trusted. ${fault}`);

type Covered = Entry & Pick<ChainedEntry, 'bodyDigest' | 'abridgement'>;

/** A MAC starts with the id of its key, so that one chain can span a rotation. */
const keyIdOf = (mac: string): string => mac.slice(0, Math.max(0, mac.lastIndexOf(':')));

/** Signs journals, under a key that the database never sees. */
@Injectable()
export class Chain {
  constructor(private readonly keyring: Keyring) {}

  /** The MAC of the entry that follows `head`. */
  link(head: Head, entry: Covered, keyId?: string): string {
    const { runId, position, attempt, createdAt, type, detail, bodyDigest, abridgement } = entry;
    const parts = ['entry', head.mac, runId, position, attempt, createdAt, type, detail, bodyDigest];
    return this.sign(abridgement ? [...parts, abridgement] : parts, keyId);
  }

  /** The run's row keeps only the latest seal, so no earlier one is left to fit a journal that was cut. */
  seal(runId: string, { position, mac }: Head, keyId = keyIdOf(mac)): string {
    return this.sign(['end', runId, position, mac], keyId);
  }

  /** A run is created with this, so that an erased journal does not pass for one that is still empty. */
  firstSeal(runId: string, snapshotDigest: string | null): string | null {
    // Without a snapshot no call is let through.
    return snapshotDigest && this.seal(runId, EMPTY, this.keyring.currentId);
  }

  /** The first thing that is wrong with a whole journal. */
  findFault(runId: string, entries: readonly ChainedEntry[], seal: string | null): string | null {
    let head = EMPTY;
    for (const entry of entries) {
      if (entry.position !== head.position + 1) return `Entry ${head.position + 1} is missing.`;
      if (entry.mac !== this.link(head, entry, keyIdOf(entry.mac))) {
        return `Entry ${entry.position} was changed after it was written.`;
      }
      head = entry;
    }
    if (seal === null) return `Its seal, and whatever followed entry ${head.position}, was removed.`;
    return seal === this.seal(runId, head, keyIdOf(seal))
      ? null
      : `What followed entry ${head.position} was removed.`;
  }

  private sign(parts: unknown[], keyId?: string): string {
    const { id, key } = this.keyring.derive('journal', keyId);
    return `${id}:${createHmac('sha256', key).update(JSON.stringify(parts)).digest('hex')}`;
  }
}
