import { sqlMigration } from './sql-migration.js';

const referToAgents = (onDelete: string): string =>
  ['agent_versions', 'agent_runs']
    .map(
      (table) => `
        alter table pawl.${table} drop constraint if exists ${table}_agent_fkey,
          add constraint ${table}_agent_fkey foreign key (agent_id) references pawl.agents on delete ${onDelete};`,
    )
    .join('');

/** An agent's versions and runs go with it. */
export default sqlMigration('AgentDeletion1798848000089', {
  up: referToAgents('cascade'),
  down: referToAgents('no action'),
});
