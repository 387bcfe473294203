import { columnsOf, statement } from '../platform/database/index.js';
import { Package } from './package.entity.js';

const PACKAGE = columnsOf(Package);

export const READ_PAGE = statement(
  `select * from pawl.packages
   where (:runtime::text is null or runtime = :runtime) and strpos(name, lower(:search)) > 0
     and (:after::uuid is null or (name, id) > (select name, id from pawl.packages where id = :after))
   order by name, id limit :limit`,
  PACKAGE,
);

/** A revoked file comes back only when it is asked for by name, and never as another package's dependency. */
export const ALLOW = statement(
  `insert into pawl.packages as known (id, runtime, name, version, file, digest, manifest, unpacked_bytes)
   values (:id, :runtime, :name, :version, :file, :digest, :manifest, :unpackedBytes)
   on conflict on constraint packages_file_key do update
   set manifest = excluded.manifest, revoked_at = case when :named then null else known.revoked_at end
   returning *`,
  PACKAGE,
);

export const REVOKE = statement(
  `update pawl.packages set revoked_at = coalesce(revoked_at, now())
   where runtime = :runtime and name = :name and (:version::text is null or version = :version) returning *`,
  PACKAGE,
);
