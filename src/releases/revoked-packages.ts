import { Injectable } from '@nestjs/common';
import { LocksService } from '../packages/index.js';
import { DomainError } from '../platform/index.js';
import type { LockedPackage } from '../runtimes/index.js';
import { LifecycleService, type Version } from '../versions/index.js';

/** What revoked packages mean for a version that is already built. */
@Injectable()
export class RevokedPackages {
  constructor(
    private readonly lifecycle: LifecycleService,
    private readonly locks: LocksService,
  ) {}

  /** Both reads are batched, so a page of versions costs two statements. */
  async heldBy({ id, runtime, hasPackages }: Version): Promise<LockedPackage[]> {
    return hasPackages ? this.locks.revokedIn(runtime, await this.lifecycle.lockOf(id)) : [];
  }

  /** Null when it holds none. */
  async describe(version: Version): Promise<string | null> {
    const names = (await this.heldBy(version)).map(({ name, version }) => `${name} ${version}`);
    return names.length > 0 ? `v${version.number} holds revoked packages: ${names.join(', ')}.` : null;
  }

  async assertNone(version: Version): Promise<void> {
    const revoked = await this.describe(version);
    if (revoked)
      throw new DomainError('REVOKED', `${revoked} Force it, to serve it all the same.`, { field: 'force' });
  }
}
