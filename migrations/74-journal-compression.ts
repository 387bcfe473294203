import { sqlMigration } from './sql-migration.js';

// PostgreSQL's own compression takes up to a second over a large answer. Rows that are stored stay as they are.
export default sqlMigration('JournalCompression1798848000074', {
  up: `
    do $$ begin
      alter table pawl.run_journal alter column body set compression lz4;
    exception when feature_not_supported then
      alter table pawl.run_journal alter column body set storage external;
    end $$;`,
  down: `alter table pawl.run_journal alter column body set compression default, alter column body set storage extended;`,
});
