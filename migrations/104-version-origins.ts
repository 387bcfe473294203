import { sqlMigration } from './sql-migration.js';

/** A stored version's predecessor is the one that had gone live last when it was saved. */
export default sqlMigration('VersionOrigins1798848000104', {
  up: `
    alter table pawl.agent_versions
      add column if not exists predecessor_no int,
      add column if not exists idempotency_key text,
      add column if not exists request_digest text;
    create unique index if not exists agent_versions_idempotency_key
      on pawl.agent_versions (agent_id, idempotency_key) where idempotency_key is not null;
    update pawl.agent_versions v set predecessor_no = (
      select earlier.version_no from pawl.agent_versions earlier
      where earlier.agent_id = v.agent_id and earlier.version_no < v.version_no and earlier.activated_at <= v.created_at
      order by case when earlier.served_at <= v.created_at then earlier.served_at else earlier.activated_at end desc
      limit 1)
    where predecessor_no is null;`,
  down: `
    alter table pawl.agent_versions
      drop column if exists predecessor_no,
      drop column if exists idempotency_key,
      drop column if exists request_digest;`,
});
