// What retention has to keep, as queries.
import { lockDigestOf } from '../builds/index.js';
import type { Sql } from '../platform/index.js';
import type { Lock } from '../runtimes/index.js';
import { IN_USE } from '../runs/index.js';

export interface SpareImage {
  id: string;
  imageRef: string;
}

/** The versions that have an image and no need of it: not in use, not READY, and not recent. */
export function findSpareImages(sql: Sql, keep: number): Promise<SpareImage[]> {
  return sql.rows<SpareImage>(
    `select v.id, v.image_ref from pawl.agents a join (
       select id, agent_id, version_no, image_ref,
              row_number() over (partition by agent_id order by version_no desc) as by_number,
              case when served_at is not null
                   then row_number() over (partition by agent_id order by served_at desc nulls last) end as by_service
       from pawl.agent_versions where image_ref is not null) v on v.agent_id = a.id
     where v.version_no <= a.high_water_mark and not ${IN_USE}
       and (a.archived_at is not null or least(by_number, by_service) > $1)`,
    [keep],
  );
}

/**
 * Those of the blobs that no image holds, leaving aside the images of `spareIds`. A layer is also kept for its lock:
 * another interpreter's copy of it, or one that a run without an image has installed, is in no image's name.
 */
export async function findSpareBlobs(sql: Sql, digests: string[], spareIds: string[]): Promise<string[]> {
  const locks = await sql.rows<{ lock: Lock }>(
    `select lock from (
       select lock::jsonb from pawl.single_file_packages
       union select requirements -> 'lock' from pawl.agent_runs where finished_at is null
       union select requirements -> 'lock' from pawl.run_bindings
       union select v.lock::jsonb from pawl.agent_versions v join pawl.agents a on a.id = v.agent_id
             where v.image_ref is null and ${IN_USE}
     ) as needed where lock <> 'null'`,
  );
  const spare = await sql.rows<{ digest: string }>(
    `with held as (
       select unnest(string_to_array(image_ref, ':')) as digest from pawl.agent_versions
       where image_ref is not null and id not in (select unnest($2::uuid[])))
     select unnest($1::text[]) as digest
     except select digest from held
     except select digest from pawl.packages
     except select digest from pawl.layers
            where lock_digest = any($3) or lock_digest in (select lock_digest from pawl.layers join held using (digest))`,
    [digests, spareIds, locks.map(({ lock }) => lockDigestOf(lock))],
  );
  return spare.map(({ digest }) => digest);
}
