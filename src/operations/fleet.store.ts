import { computed, QUEUE_SCHEMA, statement } from '../platform/database/index.js';
import type { Lane, Worker } from './fleet.graphql.js';

const LIVE_LANES = `
  select worker_id, host, pid, started_at, seen_at, draining, lacks::jsonb, key as lane, value::int as slots,
    (select count(*) from pawl.turns where worker_id = heartbeats.worker_id and lane = key) as busy
  from pawl.heartbeats, json_each_text(slots) where seen_at > now() - make_interval(secs => :timeoutSeconds)`;

export const LIST_WORKERS = statement(
  `select worker_id as id, host, pid, started_at, seen_at, draining, lacks,
     json_agg(json_build_object('name', lane, 'slots', slots, 'busy', busy) order by lane) as lanes
   from (${LIVE_LANES}) as live group by 1, 2, 3, 4, 5, 6, 7 order by started_at`,
  computed<Worker>('id', 'host', 'pid', 'startedAt', 'seenAt', 'draining', 'lacks', 'lanes'),
);

export const LIST_LANES = statement(
  `with live as (${LIVE_LANES})
   select name,
     (select coalesce(sum(slots), 0)::int from live where lane = name) as slots,
     (select coalesce(sum(busy), 0)::int from live where lane = name) as busy,
     (select count(*)::int from pawl.backlog where lane = name) + (
       select count(*)::int from ${QUEUE_SCHEMA}.jobs
       where task_identifier = any(tasks) and locked_at is null and run_at <= now()) as waiting
   from (select name, array_agg(task) as tasks from json_to_recordset(:tasks) as each (task text, name text)
         group by name) as lanes
   order by name`,
  computed<Lane>('name', 'slots', 'busy', 'waiting'),
);
