import { Injectable } from '@nestjs/common';
import { IsNull, LessThan, Repository } from 'typeorm';
import { validate as isUuid } from 'uuid';
import { InjectRepository, readPage, type Page, type PageRequest } from '../../platform/database/index.js';
import { authorize, authorizeAdmin, Scope, type Caller } from '../caller.js';
import { Change } from './change.entity.js';

export interface ChangeFilter extends PageRequest {
  environment?: string | null;
  subject?: string | null;
}

@Injectable()
export class ChangesService {
  constructor(@InjectRepository(Change) private readonly changes: Repository<Change>) {}

  async list(caller: Caller, filter: ChangeFilter): Promise<Page<Change>> {
    return this.read(authorize(caller, Scope.READ, filter.environment), filter);
  }

  /** Changes to flags and packages, which belong to no environment. */
  async listForInstallation(caller: Caller, page: PageRequest): Promise<Page<Change>> {
    authorizeAdmin(caller);
    return this.read(null, page);
  }

  private read(environment: string | null, filter: ChangeFilter): Promise<Page<Change>> {
    const where = {
      environment: environment ?? IsNull(),
      ...(typeof filter.subject === 'string' && { subject: filter.subject }),
    };
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, (after, take) =>
      this.changes.find({
        where: { ...where, ...(after && { id: LessThan(after) }) },
        order: { id: 'DESC' },
        take,
      }),
    );
  }
}
