import { sqlMigration } from './sql-migration.js';

export default sqlMigration('LimitedKeys1798848000090', {
  up: `
    alter table pawl.api_keys add column if not exists agents text[], add column if not exists workflows text[];
    alter table pawl.agent_runs add column if not exists sponsors text[];`,
  // Without its lists, a limited key would open the whole environment.
  down: `
    update pawl.api_keys set revoked_at = coalesce(revoked_at, now()) where agents is not null;
    alter table pawl.api_keys drop column if exists agents, drop column if exists workflows;
    alter table pawl.agent_runs drop column if exists sponsors;`,
});
