import { sqlMigration } from './sql-migration.js';

/** Unfinished work on the single-file path gets today's packages, which are those that it would have resumed on. */
const pin = (table: string, unfinished: string): string => `
  alter table pawl.${table} add column if not exists requirements jsonb;
  update pawl.${table} bound set requirements = jsonb_build_object('fileDigest', file_digest, 'lock', lock)
  from pawl.agents join pawl.single_file_packages using (runtime)
  where agents.id = bound.agent_id and bound.requirements is null and ${unfinished}
    and (bound.code is not null or bound.version_id in (select id from pawl.agent_versions where legacy));`;

export default sqlMigration('PinnedRequirements1798848000072', {
  up: pin('agent_runs', 'bound.finished_at is null') + pin('run_bindings', 'true'),
  down: `
    alter table pawl.run_bindings drop column if exists requirements;
    alter table pawl.agent_runs drop column if exists requirements;`,
});
