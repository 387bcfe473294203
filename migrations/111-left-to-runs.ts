import { sqlMigration } from './sql-migration.js';

export default sqlMigration('LeftToRuns1798848000111', {
  up: 'alter table pawl.agent_versions add column if not exists left_to_runs jsonb;',
  down: 'alter table pawl.agent_versions drop column left_to_runs;',
});
