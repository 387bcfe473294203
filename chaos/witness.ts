import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Cluster } from './cluster.js';
import type { History, Move, StoredRun } from './history.js';

/** Triggers of the harness's own. They record what is committed, whatever Pawl reports of itself, and by whom. */
export const WITNESS = `
  create schema witness;
  create table witness.bindings (run_id uuid primary key, marker text);
  create table witness.endings (run_id uuid);
  create table witness.moves (id serial, agent text, number int, newest int, built boolean);
  create table witness.claims (
    run_id uuid, attempt int, process text default session_user, at timestamptz default clock_timestamp(),
    primary key (run_id, attempt));

  create function witness.note() returns trigger language plpgsql as $$
  begin
    case tg_name
      when 'bound' then insert into witness.bindings values (new.id, substring(coalesce(new.code, (
        select convert_from(content, 'UTF8') from pawl.agent_versions, json_each_text(files::json) as file, pawl.file_contents
        where id = new.version_id and digest = file.value)) from 'code-\\d+'));
      when 'ended' then insert into witness.endings values (new.id);
      when 'moved' then insert into witness.moves (agent, number, newest, built)
        select new.name, version_no, new.last_version_no, state = 'BUILT' and (legacy or image_ref is not null)
        from (select) as always left join pawl.agent_versions on id = new.active_version_id;
      when 'claimed' then insert into witness.claims (run_id, attempt) values (new.id, new.attempt);
    end case;
    return null;
  end $$;

  create trigger bound after insert on pawl.agent_runs for each row execute function witness.note();
  create trigger ended after update of finished_at on pawl.agent_runs for each row
    when (new.finished_at is not null) execute function witness.note();
  create constraint trigger moved after update on pawl.agents initially deferred for each row
    when (new.active_version_id is distinct from old.active_version_id) execute function witness.note();
  create trigger claimed after update of attempt on pawl.agent_runs for each row
    when (new.attempt > old.attempt) execute function witness.note();`;

const msOf = (column: string): string => `(extract(epoch from ${column}) * 1000)::float8`;

export function storedRuns(cluster: Cluster): Promise<Omit<StoredRun, 'journalFault'>[]> {
  return cluster.sql(`
    select id, params->>'key' as key, status, error->>'code' as "errorCode", attempt, version_id as "versionId",
      parent_id as "parentId", array(select kind from pawl.waits where waits.run_id = agent_runs.id) as waits,
      snapshot_digest as snapshot, output, marker as "boundMarker", coalesce(endings, 0) as endings,
      ${msOf('finished_at')} as "endedAt",
      (select json_build_object('sender', process, 'at', ${msOf('entry.created_at')})
       from pawl.run_journal as entry join witness.claims using (run_id, attempt)
       where entry.run_id = id and type = 'CALL' and detail->>'uses' ~ '^tool\\.shop\\.(?!lookup)'
       order by position desc limit 1) as "lastSideEffect"
    from pawl.agent_runs join witness.bindings on run_id = id
    left join (select run_id as id, count(*)::int as endings from witness.endings group by 1) as ended using (id)`);
}

export const storedMoves = (cluster: Cluster): Promise<Move[]> =>
  cluster.sql('select * from witness.moves order by id');

export const failedBuilds = (cluster: Cluster): Promise<History['failedBuilds']> =>
  cluster.sql(
    `select id, failure->'faults'->0->>'code' as code from pawl.agent_versions where state = 'FAILED'`,
  );

/** Each attempt that another followed with no wait open between them: who held it, from when until when. */
export const interruptions = (cluster: Cluster): Promise<{ process: string; from: number; to: number }[]> =>
  cluster.sql(`
    select held.process, ${msOf('held.at')} as "from", ${msOf('next.at')} as "to"
    from witness.claims as held join witness.claims as next on (next.run_id, next.attempt) = (held.run_id, held.attempt + 1)
    where not exists (
      select from pawl.waits where run_id = held.run_id and created_at < next.at and coalesce(decided_at, next.at) > held.at)`);

export async function processRunning(cluster: Cluster, key: string): Promise<string | undefined> {
  const [holder] = await cluster.sql<{ process: string }>(
    `select process from pawl.agent_runs as run join witness.claims on (run_id, claims.attempt) = (id, run.attempt)
     where params->>'key' = $1`,
    [key],
  );
  return holder?.process;
}

export async function unfinishedWork(cluster: Cluster): Promise<string[]> {
  const rows = await cluster.sql<{ what: string }>(`
    select format('run %s is %s', id, status) as what from pawl.agent_runs where finished_at is null
    union all select format('version %s is BUILDING', id) from pawl.agent_versions where state = 'BUILDING'
    union all select format('a %s job', task_identifier) from pawl_queue.jobs where task_identifier in ('run', 'deploy')
    union all select format('a turn in %s', lane) from pawl.turns where owner is not null
    union all select format('a backlog in %s', lane) from pawl.backlog`);
  return rows.map(({ what }) => what);
}

/** Once Pawl's processes have ended: their scratch folders, and whatever still runs out of their data folders. */
export function remains({ processes }: Cluster): string[] {
  const read = (path: string): string => {
    try {
      return readFileSync(path, 'latin1');
    } catch {
      return '';
    }
  };
  const strays = readdirSync('/proc').filter((pid) => {
    const traces = ['mountinfo', 'cmdline', 'environ'].map((file) => read(join('/proc', pid, file))).join();
    return /^\d+$/.test(pid) && processes.some(({ dataDir }) => traces.includes(dataDir));
  });
  const scratch = processes.flatMap(({ name, dataDir }) =>
    (existsSync(dataDir) ? readdirSync(join(dataDir, 'scratch')) : []).map(
      (folder) => `scratch folder ${folder} of ${name}`,
    ),
  );
  return [...strays.map((pid) => `process ${pid}: ${read(`/proc/${pid}/comm`).trim()}`), ...scratch];
}
