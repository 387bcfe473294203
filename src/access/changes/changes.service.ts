import { Injectable } from '@nestjs/common';
import { validate as isUuid } from 'uuid';
import { Database, readPage, type Page, type PageRequest } from '../../platform/index.js';
import { authorize, authorizeAdmin, Scope, type Caller } from '../caller.js';
import type { Change } from './change.entity.js';

export interface ChangeFilter extends PageRequest {
  environment?: string | null;
  subject?: string | null;
}

@Injectable()
export class ChangesService {
  constructor(private readonly database: Database) {}

  async list(caller: Caller, filter: ChangeFilter): Promise<Page<Change>> {
    return this.read(authorize(caller, Scope.READ, filter.environment), filter);
  }

  /** Changes to flags and packages, which belong to no environment. */
  async listForInstallation(caller: Caller, page: PageRequest): Promise<Page<Change>> {
    authorizeAdmin(caller);
    return this.read(null, page);
  }

  private read(environment: string | null, filter: ChangeFilter): Promise<Page<Change>> {
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, (after, limit) =>
      this.database.rows<Change>(
        `select * from pawl.changes
         where (environment = $1 or $1 is null and environment is null)
           and ($2::text is null or subject = $2) and ($3::uuid is null or id < $3)
         order by id desc limit $4`,
        [environment, filter.subject, after, limit],
      ),
    );
  }
}
