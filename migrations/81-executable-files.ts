import { sqlMigration } from './sql-migration.js';

/** A stored version has none, so its image keeps its digest. */
export default sqlMigration('ExecutableFiles1798848000081', {
  up: `alter table pawl.agent_versions add column if not exists executables text[] not null default '{}';`,
  down: `alter table pawl.agent_versions drop column if exists executables;`,
});
