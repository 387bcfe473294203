import { sqlMigration } from './sql-migration.js';

const noteEndings = (condition: string): string => `
  create or replace trigger agent_runs_ended after update of finished_at on pawl.agent_runs for each row
    when (old.finished_at is null and new.finished_at is not null ${condition}) execute function pawl.note_run_ending();`;

export default sqlMigration('LocalRuns1798848000102', {
  up: `
    alter table pawl.agent_runs
      add column if not exists local boolean not null default false,
      add column if not exists held_until timestamptz;
    create index if not exists agent_runs_held_idx on pawl.agent_runs (held_until)
      where held_until is not null and finished_at is null;
    ${noteEndings('and not new.local')}

    alter table pawl.state_scopes add column if not exists copied_for uuid;
    create index if not exists state_scopes_copy_idx on pawl.state_scopes (copied_for) where copied_for is not null;`,
  down: `
    delete from pawl.state_entries where (agent_id, session) in (
      select agent_id, session from pawl.state_scopes where copied_for is not null);
    delete from pawl.state_scopes where copied_for is not null;
    alter table pawl.state_scopes drop column copied_for;

    ${noteEndings('')}
    delete from pawl.agent_runs where local;
    alter table pawl.agent_runs drop column local, drop column held_until;`,
});
