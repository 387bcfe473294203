import { sqlMigration } from './sql-migration.js';

/** Stored versions start at their runtime's usual file, and go on being built without their project's settings. */
export default sqlMigration('VersionProjects1798848000088', {
  up: `
    alter table pawl.agent_versions
      add column if not exists entrypoint text,
      add column if not exists entrypoint_is_named boolean not null default false,
      add column if not exists reads_project boolean not null default false,
      add column if not exists warnings json;`,
  down: `
    alter table pawl.agent_versions
      drop column if exists entrypoint, drop column if exists entrypoint_is_named,
      drop column if exists reads_project, drop column if exists warnings;`,
});
