// What retention has to keep. Each question spans several modules' tables, and needs one reading of them all.
import { lockDigestOf } from '../builds/index.js';
import { computed, statement, type Sql } from '../platform/database/index.js';
import { IN_USE, PINNED_LOCKS, SNAPSHOTS_OF_KEPT_RUNS } from '../runs/index.js';
import type { Lock } from '../runtimes/index.js';
import { SNAPSHOT_SUBJECT } from '../snapshots/index.js';

export interface SpareImage {
  id: string;
  imageRef: string;
}

const DIGEST = computed<{ digest: string }>('digest');

/** Whatever may be a file's id in a schedule's params or a webhook's mapping. A workflow's input has no types to go by. */
export const READ_IDS_IN_TRIGGERS = statement(
  `select distinct (regexp_matches(config::text, '"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"', 'g'))[1] as id
   from pawl.triggers`,
  computed<{ id: string }>('id'),
);

/** The snapshots that no kept run names, and that no recent apply has made current or replaced. */
export const READ_EXPIRED_SNAPSHOTS = statement(
  `select digest from pawl.snapshots s where not exists (
     select from pawl.changes
     where environment = s.environment and subject = '${SNAPSHOT_SUBJECT}'
       and created_at > now() - make_interval(days => :keepSnapshotDays) and strpos(detail::text, s.digest) > 0)
   except select digest from pawl.current_snapshots
   except ${SNAPSHOTS_OF_KEPT_RUNS}`,
  DIGEST,
);

/** The versions that have an image and no need of it: not in use, not READY, and not recent. */
export const READ_SPARE_IMAGES = statement(
  `select v.id, v.image_ref from pawl.agents a join (
     select id, agent_id, version_no, image_ref,
            row_number() over (partition by agent_id order by version_no desc) as by_number,
            case when served_at is not null
                 then row_number() over (partition by agent_id order by served_at desc nulls last) end as by_service
     from pawl.agent_versions where image_ref is not null) v on v.agent_id = a.id
   where v.version_no <= a.high_water_mark and not ${IN_USE}
     and (a.archived_at is not null or least(by_number, by_service) > :keepVersions)`,
  computed<SpareImage>('id', 'imageRef'),
);

const READ_LOCKS_WITHOUT_IMAGE = statement(
  `select lock from (
     select lock::jsonb from pawl.single_file_packages
     union ${PINNED_LOCKS}
     union select v.lock::jsonb from pawl.agent_versions v join pawl.agents a on a.id = v.agent_id
           where v.image_ref is null and ${IN_USE}
   ) as needed where lock <> 'null'`,
  computed<{ lock: Lock }>('lock'),
);

const READ_SPARE_BLOBS = statement(
  `with held as (
     select unnest(string_to_array(image_ref, ':')) as digest from pawl.agent_versions
     where image_ref is not null and id not in (select unnest(:spareIds::uuid[])))
   select unnest(:digests::text[]) as digest
   except select digest from held
   except select digest from pawl.layers
          where lock_digest = any(:locks) or lock_digest in (select lock_digest from pawl.layers join held using (digest))`,
  DIGEST,
);

/**
 * Those of the blobs that no image holds, leaving aside the images of `spareIds`. A layer is also kept for its lock:
 * another interpreter's copy of it, or one that a run without an image has installed, is in no image's name.
 */
export async function findSpareBlobs(
  sql: Sql,
  blobs: { digest: string }[],
  spareIds: string[] = [],
): Promise<string[]> {
  const locks = (await sql.rows(READ_LOCKS_WITHOUT_IMAGE)).map(({ lock }) => lockDigestOf(lock));
  const digests = blobs.map(({ digest }) => digest);
  return (await sql.rows(READ_SPARE_BLOBS, { digests, spareIds, locks })).map(({ digest }) => digest);
}
