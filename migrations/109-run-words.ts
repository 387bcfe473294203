import { sqlMigration } from './sql-migration.js';

/**
 * The words have a table of their own, since an index on `agent_runs` would be written again at each change of a
 * run's status. A callback's token is left out, or a search could guess it a letter at a time.
 */
export default sqlMigration('RunWords1798848000109', {
  up: String.raw`
    create or replace function pawl.plain_words(text) returns text language sql immutable parallel safe
      return regexp_replace($1, 'pawlcb_[0-9a-f]+|\\u[0-9a-f]{4}|\\.|[!-/:-@[-\x60{-~]', ' ', 'g');

    create or replace function pawl.words_of(id uuid, session text, params json, error json) returns tsvector
      language sql stable parallel safe
      return array_to_tsvector(array['#' || right(id::text, 8)]) || to_tsvector('simple', pawl.plain_words(concat_ws(' ',
        session, left(params::text, 4000), regexp_replace(left(error::text, 4000), '"(code|message)":', '', 'g'))));

    create table if not exists pawl.run_words (
      run_id uuid constraint run_words_pkey primary key
        constraint run_words_run_fkey references pawl.agent_runs on delete cascade,
      words tsvector not null
    );

    create or replace function pawl.note_run_words() returns trigger language plpgsql as $$
    begin
      insert into pawl.run_words values (new.id, pawl.words_of(new.id, new.session, new.params, new.error))
      on conflict (run_id) do update set words = excluded.words;
      return null;
    end $$;
    create or replace trigger agent_runs_worded after insert on pawl.agent_runs for each row
      execute function pawl.note_run_words();
    create or replace trigger agent_runs_reworded after update of error on pawl.agent_runs for each row
      when (new.error is not null) execute function pawl.note_run_words();

    insert into pawl.run_words select id, pawl.words_of(id, session, params, error) from pawl.agent_runs
    on conflict do nothing;
    create index if not exists run_words_idx on pawl.run_words using gin (words) with (gin_pending_list_limit = 256);`,
  down: `
    drop table if exists pawl.run_words;
    drop function if exists pawl.note_run_words, pawl.words_of, pawl.plain_words cascade;`,
});
