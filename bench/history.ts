import { queryOn } from '../test/support/database.js';
import { until } from '../test/support/until.js';

export interface HistorySize {
  agents: number;
  /** Of the one agent that the database already has. */
  versions: number;
  runs: number;
}

/** An id that sorts by its time, as Pawl's own do. */
const idAt = (time: string, count: string): string =>
  `(lpad(to_hex((extract(epoch from ${time}) * 1000)::bigint), 12, '0') || '70008000' || lpad(to_hex(${count}), 12, '0'))::uuid`;

/** Copies a database's one agent and its one version, and gives them a month of runs. Half are that agent's. */
export async function growHistory(database: string, size: HistorySize): Promise<void> {
  await queryOn(
    database,
    `create temporary table original as
       select a.id as agent_id, to_jsonb(a) as agent, to_jsonb(v) as version
       from pawl.agents a join pawl.agent_versions v on v.id = a.active_version_id;
     create temporary table copies as
       select n, gen_random_uuid() as agent_id, gen_random_uuid() as version_id from generate_series(1, ${size.agents}) n;

     insert into pawl.agents select copy.* from original, copies, jsonb_populate_record(null::pawl.agents,
       agent || jsonb_build_object('id', copies.agent_id, 'name', 'copy-' || n, 'active_version_id', null)) copy;
     insert into pawl.agent_versions select copy.* from original, copies, jsonb_populate_record(null::pawl.agent_versions,
       version || jsonb_build_object('id', version_id, 'agent_id', copies.agent_id)) copy;
     update pawl.agents set active_version_id = version_id from copies where id = agent_id;

     insert into pawl.agent_versions select copy.* from original, generate_series(2, ${size.versions}) n,
       jsonb_populate_record(null::pawl.agent_versions,
         version || jsonb_build_object('id', ${idAt('now()', 'n')}, 'version_no', n)) copy;
     update pawl.agents set last_version_no = ${size.versions}, high_water_mark = ${size.versions}
       from original where id = agent_id;

     insert into pawl.agent_runs
       (id, environment, agent_id, version_id, params, status, attempt, created_by, created_at, started_at, finished_at)
     select ${idAt('at', 'i')}, 'default',
            case when i % 2 = 0 then original.agent_id else copies.agent_id end,
            case when i % 2 = 0 then (version ->> 'id')::uuid else version_id end,
            json_build_object('order', 'A-' || i), case when i % 47 = 0 then 'FAILED' else 'SUCCEEDED' end, 1, 'history',
            at, at, at + i % 1000 * interval '1 ms'
     from original, generate_series(1, ${size.runs}) i join copies on n = i / 2 % ${size.agents} + 1,
          lateral (select now() - interval '1 minute' - (1 - i::float / ${size.runs}) * interval '30 days' as at) moment;`,
  );
  await until(
    async () => (await queryOn(database, 'select from pawl.run_endings limit 1')).length === 0,
    600_000,
  );
  await queryOn(database, 'vacuum analyze');
  await queryOn(database, 'checkpoint');
}
