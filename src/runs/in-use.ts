/** Whether version `v` of agent `a` gets new runs, or an unfinished run or workflow is bound to it. */
export const IN_USE = `(
  (v.id in (a.active_version_id, a.canary_version_id)) is true
  or v.id in (select version_id from pawl.agent_runs where finished_at is null and version_id is not null)
  or v.id in (select version_id from pawl.run_bindings where version_id is not null))`;
