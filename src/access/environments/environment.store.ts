import { columnsOf, statement } from '../../platform/database/index.js';
import { Environment } from './environment.entity.js';

export const CREATE_ENVIRONMENT_IF_NEW = statement(
  'insert into pawl.environments (name) values (:name) on conflict do nothing returning *',
  columnsOf(Environment),
);

export const REQUIRE_DRIVER = statement(
  'update pawl.environments set required_driver = :driver where name = :name returning *',
  columnsOf(Environment),
);
