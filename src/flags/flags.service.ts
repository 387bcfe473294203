import { Injectable } from '@nestjs/common';
import { BooleanSetting, DomainError, suggest } from '../platform/index.js';
import { FLAG_NAMES, FlagSource, type FlagName } from './flag-source.js';

export class FlagVariables {
  /** Locks the flag for versioned deploys in this process. If it is unset, `pawl flag` decides. */
  @BooleanSetting('AGENT_VERSIONED_DISPATCH_ENABLED') AGENT_VERSIONED_DISPATCH_ENABLED?: boolean;
}

export interface Flag {
  name: FlagName;
  enabled: boolean;
  locked: boolean;
}

/** Reads and stores flags. Whether a flip is safe is for `FlagFlipsService` to decide. */
@Injectable()
export class FlagsService {
  constructor(
    private readonly variables: FlagVariables,
    private readonly source: FlagSource,
  ) {}

  /** Read it once per operation, and never inside a transaction. */
  async isEnabled(name: FlagName): Promise<boolean> {
    return this.variables[name] ?? this.source.isEnabled(name);
  }

  list(): Promise<Flag[]> {
    return Promise.all(
      FLAG_NAMES.map(async (name) => ({
        name,
        enabled: await this.isEnabled(name),
        locked: this.isLocked(name),
      })),
    );
  }

  assertSettable(name: string): asserts name is FlagName {
    const known = FLAG_NAMES.find((flag) => flag === name);
    if (!known) {
      throw new DomainError('FLAG_NOT_FOUND', `There is no flag "${name}". ${suggest(name, FLAG_NAMES)}`, {
        field: 'name',
      });
    }
    if (this.isLocked(known)) {
      throw new DomainError(
        'FLAG_LOCKED',
        `The server's environment sets ${name}. Change or unset it there, and restart.`,
      );
    }
  }

  async store(name: string, enabled: boolean): Promise<Flag> {
    this.assertSettable(name);
    await this.source.set(name, enabled);
    return { name, enabled, locked: false };
  }

  private isLocked(name: FlagName): boolean {
    return this.variables[name] !== undefined;
  }
}
