import { sqlMigration } from './sql-migration.js';

export default sqlMigration('RequiredDrivers1798848000098', {
  up: 'alter table pawl.environments add column if not exists required_driver text;',
  down: 'alter table pawl.environments drop column required_driver;',
});
