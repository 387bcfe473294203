import { Injectable } from '@nestjs/common';
import { authorizeAdmin, recordChange, type Caller } from '../../access/index.js';
import { BuildsService } from '../../builds/index.js';
import { FlagsService, VERSIONED_DISPATCH, type Flag } from '../../flags/index.js';
import { Database } from '../../platform/database/index.js';
import { DomainError, type Fault } from '../../platform/index.js';
import { Runtime } from '../../runtimes/index.js';
import { BindingsService } from '../../versions/index.js';
import type { FlagSetInput } from './cutover.graphql.js';
import { SingleFilePackagesService } from './single-file-packages.service.js';

const NAMED_AGENTS = 50;

/** Flips the flag, once it is safe to. */
@Injectable()
export class FlagFlipsService {
  constructor(
    private readonly database: Database,
    private readonly flags: FlagsService,
    private readonly builds: BuildsService,
    private readonly bindings: BindingsService,
    private readonly singleFilePackages: SingleFilePackagesService,
  ) {}

  async set(caller: Caller, { name, enabled, force }: FlagSetInput): Promise<Flag> {
    authorizeAdmin(caller);
    this.flags.assertSettable(name);
    if (enabled || !force) await this.assertSafe(caller, enabled);
    const flag = await this.flags.store(name, enabled);
    await recordChange(this.database, caller, {
      environment: null,
      action: 'flag.set',
      subject: `flag:${name}`,
      detail: { enabled },
    });
    return flag;
  }

  /** What is wrong with the flag as it stands, however it was set, and with the single-file packages. */
  async problems(caller: Caller): Promise<readonly Fault[]> {
    authorizeAdmin(caller);
    const revoked = await Promise.all(
      Object.values(Runtime).map((each) => this.singleFilePackages.findRevoked(each)),
    );
    try {
      await this.assertSafe(caller, await this.flags.isEnabled(VERSIONED_DISPATCH));
      return revoked.flat();
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      return [...error.faults, ...revoked.flat()];
    }
  }

  private async assertSafe(caller: Caller, enabled: boolean): Promise<void> {
    if (enabled) return this.builds.trial(caller);
    const stranded = await this.bindings.strandedWithoutVersions();
    if (stranded.length === 0) return;
    const others = stranded.length > NAMED_AGENTS ? ` and ${stranded.length - NAMED_AGENTS} more` : '';
    const advice = (await this.flags.isEnabled(VERSIONED_DISPATCH))
      ? 'If you force it off, their runs are refused.'
      : 'Their runs are refused. Turn it on, or save each of them as a single file.';
    throw new DomainError(
      'AGENTS_STRANDED',
      `These agents need more than one file, and cannot run with the flag off: ${stranded.slice(0, NAMED_AGENTS).join(', ')}${others}. ${advice}`,
      { field: 'force' },
    );
  }
}
