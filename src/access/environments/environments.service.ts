import { Injectable } from '@nestjs/common';
import { assertValid, Database, DomainError, type Sql } from '../../platform/index.js';
import { authorizeAdmin, environmentOf, type Caller } from '../caller.js';
import { recordChange } from '../changes/change.entity.js';
import { Environment } from './environment.entity.js';
import { EnvironmentCreateInput } from './environment.graphql.js';

export async function assertEnvironmentExists(sql: Sql, name: string): Promise<void> {
  if (await sql.orm.existsBy(Environment, { name })) return;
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
  constructor(private readonly database: Database) {}

  /** All of them for the admin, and its own for any other key. */
  async list(caller: Caller): Promise<Environment[]> {
    const name = environmentOf(caller);
    const where = name === null ? {} : { name };
    return this.database.orm.find(Environment, { where, order: { name: 'ASC' } });
  }

  async create(caller: Caller, input: EnvironmentCreateInput): Promise<Environment> {
    authorizeAdmin(caller);
    assertValid(EnvironmentCreateInput, input);
    const { name } = input;
    return this.database.transaction(async (tx) => {
      const created = await tx.row<Environment>(
        'insert into pawl.environments (name) values ($1) on conflict do nothing returning *',
        [name],
      );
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
}
