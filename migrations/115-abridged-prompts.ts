import { sqlMigration } from './sql-migration.js';

export default sqlMigration('AbridgedPrompts1798848000115', {
  up: 'alter table pawl.run_journal add column if not exists abridgement json;',
  down: `
    do $$ begin
      if exists (select from pawl.run_journal where abridgement is not null) then
        raise 'Some journals hold prompts as differences, which an earlier release cannot read.';
      end if;
    end $$;
    alter table pawl.run_journal drop column abridgement;`,
});
