import { sqlMigration } from './sql-migration.js';

/** The keys of a database in use are those of its secrets, of its unfinished runs, and of its newest signed run. */
export default sqlMigration('InstallationKeys1798848000077', {
  up: `
    create table if not exists pawl.installation_keys (
      id text constraint installation_keys_pkey primary key
    );

    insert into pawl.installation_keys (id)
    select id from (
      select split_part(sealed, '.', 1) from pawl.secrets
      union select split_part(journal_seal, ':', 1) from pawl.agent_runs where finished_at is null
      union (select split_part(journal_seal, ':', 1) from pawl.agent_runs
        where journal_seal is not null order by id desc limit 1)
    ) as used (id)
    where id is not null on conflict do nothing;`,
  down: 'drop table if exists pawl.installation_keys;',
});
