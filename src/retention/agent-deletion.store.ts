import { computed, statement } from '../platform/database/index.js';

/** What still needs an agent, in words for whoever wants it gone. */
export const READ_NEEDS_OF_AGENT = statement(
  `(select format('Run %s has not ended. Wait for it, or end it: pawl cancel %1$s', id) as message from (
      select coalesce(lineage[1], id) as id from pawl.agent_runs where agent_id = :id and finished_at is null
      union select run_id from pawl.run_bindings where agent_id = :id) as unfinished
    order by id limit 10)
   union all
   (select format('v%s is being built. Wait for it, or end it: pawl cancel-build %s v%1$s', version_no, :name::text)
    from pawl.agent_versions where agent_id = :id and (state = 'BUILDING' or rebuild_started_at is not null)
    order by version_no limit 10)
   union all
   (select format('The %s "%s" would start the next agent of this name. Delete it: pawl %1$ss delete %2$s', kind, name)
    from pawl.triggers where environment = :environment and agent = :name order by name limit 10)`,
  computed<{ message: string }>('message'),
);
