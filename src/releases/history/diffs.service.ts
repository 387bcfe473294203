import { Injectable } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import type { Agent } from '../../agents/index.js';
import { LifecycleService, VersionsService } from '../../versions/index.js';
import type { DiffArgs, VersionDiff } from './diff.graphql.js';
import { compareFiles, compareLocks, compareParams, withExecutableBits } from './diff.js';

@Injectable()
export class DiffsService {
  constructor(
    private readonly versions: VersionsService,
    private readonly lifecycle: LifecycleService,
  ) {}

  /** Only the files that differ are read. */
  async diff(caller: Caller, agent: Agent, numbers: DiffArgs): Promise<VersionDiff> {
    const from = numbers.from === 0 ? undefined : await this.versions.getOf(agent, numbers.from);
    const to = await this.versions.getOf(agent, numbers.to);
    const [oldFiles, newFiles, oldLock, newLock] = await Promise.all([
      from ? this.versions.files(caller, from, to) : new Map<string, Buffer>(),
      this.versions.files(caller, to, from),
      from ? this.lifecycle.lockOf(from.id) : null,
      this.lifecycle.lockOf(to.id),
    ]);
    const built = (!from || from.state === 'BUILT') && to.state === 'BUILT';
    return {
      files: withExecutableBits(compareFiles(oldFiles, newFiles), from?.executables ?? [], to.executables),
      packages: built ? compareLocks(oldLock, newLock) : [],
      params: built ? compareParams(from?.paramsSchema ?? null, to.paramsSchema) : [],
    };
  }
}
