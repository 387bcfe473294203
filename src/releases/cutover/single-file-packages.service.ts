import { Injectable } from '@nestjs/common';
import { authorize, authorizeAdmin, recordChange, type Caller } from '../../access/index.js';
import { LocksService, PackagesService, SILENT_JOB } from '../../packages/index.js';
import { Database } from '../../platform/database/index.js';
import { assertAsExpected, assertValid, type Fault } from '../../platform/index.js';
import type { Runtime } from '../../runtimes/index.js';
import {
  findSingleFilePackages,
  lockSingleFilePackages,
  SEES_CODE,
  setSingleFilePackages,
} from '../../versions/index.js';
import { SingleFilePackagesSetInput } from './cutover.graphql.js';

/** The allowed packages that every single-file run gets. */
@Injectable()
export class SingleFilePackagesService {
  constructor(
    private readonly database: Database,
    private readonly packages: PackagesService,
    private readonly locks: LocksService,
  ) {}

  async get(caller: Caller, runtime: Runtime): Promise<string[]> {
    authorize(caller, SEES_CODE);
    return (await findSingleFilePackages(this.database, runtime))?.specs ?? [];
  }

  /** A fault for each of them that has been revoked. What is serving keeps it, and no new save may get it. */
  async findRevoked(runtime: Runtime): Promise<Fault[]> {
    const given = await findSingleFilePackages(this.database, runtime);
    return (await this.locks.revokedIn(runtime, given?.lock ?? null)).map(({ name, version }) => ({
      code: 'REVOKED',
      message:
        `${name} ${version} has been revoked, and is among the packages that every single file gets. ` +
        `An admin can replace them: pawl packages single-file ${runtime.toLowerCase()} <specs>`,
      field: name,
    }));
  }

  async set(caller: Caller, input: SingleFilePackagesSetInput): Promise<string[]> {
    authorizeAdmin(caller);
    assertValid(SingleFilePackagesSetInput, input);
    const { runtime, specs } = input;
    const files = this.packages.requirementsFor(runtime, specs);
    const lock = await this.locks.lock(runtime, files, SILENT_JOB);
    await this.database.transaction(async (tx) => {
      const before = await lockSingleFilePackages(tx, runtime);
      assertAsExpected('list of packages', input, { specs: before?.specs ?? [] });
      await setSingleFilePackages(tx, input, files, lock);
      await recordChange(tx, caller, {
        environment: null,
        action: 'packages.givenToSingleFiles',
        subject: `packages:${runtime}`,
        detail: { specs },
      });
    });
    return lock ? specs : [];
  }
}
