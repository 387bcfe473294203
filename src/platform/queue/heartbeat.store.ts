import { statement } from '../database/statement.js';

export const BEAT = statement(
  `insert into pawl.heartbeats (worker_id, host, pid, slots, lacks, draining, started_at)
   values (:workerId, :host, :pid, :slots, :lacks, :draining, :startedAt)
   on conflict (worker_id) do update set seen_at = now(), lacks = :lacks, draining = :draining`,
);

export const SIGN_OFF = statement('delete from pawl.heartbeats where worker_id = :workerId');

export const FORGET_SILENT = statement(
  'delete from pawl.heartbeats where seen_at < now() - make_interval(secs => :timeoutSeconds)',
);
