import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { Database, InjectRepository, type Sql } from '../../platform/database/index.js';
import { assertValid, DomainError, type DriverName } from '../../platform/index.js';
import { authorizeAdmin, environmentOf, type Caller } from '../caller.js';
import { recordChange } from '../changes/change.store.js';
import { Environment } from './environment.entity.js';
import { EnvironmentCreateInput, EnvironmentRequireDriverInput } from './environment.graphql.js';
import { CREATE_ENVIRONMENT_IF_NEW, REQUIRE_DRIVER } from './environment.store.js';

export async function assertEnvironmentExists(sql: Sql, name: string): Promise<void> {
  if (await sql.repository(Environment).existsBy({ name })) return;
  throw new DomainError(
    'ENVIRONMENT_NOT_FOUND',
    `There is no environment "${name}". An admin can create it.`,
    {
      field: 'environment',
    },
  );
}

@Injectable()
export class EnvironmentsService {
  constructor(
    private readonly database: Database,
    @InjectRepository(Environment) private readonly environments: Repository<Environment>,
  ) {}

  /** All of them for the admin, and its own for any other key. */
  async list(caller: Caller): Promise<Environment[]> {
    const name = environmentOf(caller);
    const where = name === null ? {} : { name };
    return this.environments.find({ where, order: { name: 'ASC' } });
  }

  async create(caller: Caller, input: EnvironmentCreateInput): Promise<Environment> {
    authorizeAdmin(caller);
    assertValid(EnvironmentCreateInput, input);
    const { name } = input;
    return this.database.transaction(async (tx) => {
      const created = await tx.row(CREATE_ENVIRONMENT_IF_NEW, { name });
      if (!created)
        throw new DomainError('NAME_TAKEN', `The environment "${name}" exists already.`, { field: 'name' });
      await recordChange(tx, caller, {
        environment: name,
        action: 'environment.created',
        subject: `environment:${name}`,
      });
      return created;
    });
  }

  /** It holds for each attempt and each build that begins afterwards. */
  async requireDriver(caller: Caller, input: EnvironmentRequireDriverInput): Promise<Environment> {
    authorizeAdmin(caller);
    assertValid(EnvironmentRequireDriverInput, input);
    const { name, driver } = input;
    return this.database.transaction(async (tx) => {
      await assertEnvironmentExists(tx, name);
      await recordChange(tx, caller, {
        environment: name,
        action: 'environment.driver_required',
        subject: `environment:${name}`,
        detail: { driver },
      });
      return tx.one(REQUIRE_DRIVER, { name, driver });
    });
  }

  async requiredDriverOf(name: string): Promise<DriverName | null> {
    return (await this.environments.findOneBy({ name }))?.requiredDriver ?? null;
  }
}
