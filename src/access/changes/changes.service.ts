import { Injectable } from '@nestjs/common';
import { IsNull, LessThan, MoreThanOrEqual, Repository, type FindOptionsSelect } from 'typeorm';
import { validate as isUuid } from 'uuid';
import {
  Database,
  InjectRepository,
  largeColumn,
  readPage,
  type Page,
  type PageRequest,
} from '../../platform/database/index.js';
import { authorize, authorizeAdmin, Scope, type Caller } from '../caller.js';
import { Change, type ChangeSummary } from './change.entity.js';

export interface ChangeFilter extends PageRequest {
  environment?: string | null;
  subject?: string | null;
  since?: Date;
}

const AS_SUMMARY = { id: true, environment: true, actor: true, action: true, subject: true, createdAt: true };

@Injectable()
export class ChangesService {
  readonly detailOf = largeColumn<object>(this.database, 'pawl.changes', 'detail');

  constructor(
    private readonly database: Database,
    @InjectRepository(Change) private readonly changes: Repository<Change>,
  ) {}

  async list(caller: Caller, filter: ChangeFilter): Promise<Page<Change>> {
    return this.read(authorize(caller, Scope.READ, filter.environment), filter);
  }

  async listSummaries(caller: Caller, filter: ChangeFilter): Promise<Page<ChangeSummary>> {
    return this.read(authorize(caller, Scope.READ, filter.environment), filter, AS_SUMMARY);
  }

  /** Changes to flags and packages, which belong to no environment. */
  async listForInstallation(caller: Caller, page: PageRequest): Promise<Page<Change>> {
    authorizeAdmin(caller);
    return this.read(null, page);
  }

  private read(
    environment: string | null,
    filter: ChangeFilter,
    select?: FindOptionsSelect<Change>,
  ): Promise<Page<Change>> {
    const where = {
      environment: environment ?? IsNull(),
      ...(typeof filter.subject === 'string' && { subject: filter.subject }),
      ...(filter.since && { createdAt: MoreThanOrEqual(filter.since) }),
    };
    return readPage(filter, { of: ({ id }) => id, accepts: isUuid }, (after, take) =>
      this.changes.find({
        select,
        where: { ...where, ...(after && { id: LessThan(after) }) },
        order: { id: 'DESC' },
        take,
      }),
    );
  }
}
