import { sqlMigration } from './sql-migration.js';

export default sqlMigration('Packages1798848000004', {
  up: `
    create table if not exists pawl.packages (
      id uuid constraint packages_pkey primary key,
      runtime text not null,
      name text not null,
      version text not null,
      file text not null,
      digest text not null,
      manifest json not null,
      unpacked_bytes double precision not null,
      allowed_at timestamptz not null default now(),
      revoked_at timestamptz,
      constraint packages_file_key unique (runtime, name, file)
    );

    create table if not exists pawl.layers (
      lock_digest text,
      identity text,
      digest text not null,
      created_at timestamptz not null default now(),
      constraint layers_pkey primary key (lock_digest, identity)
    );

    create table if not exists pawl.single_file_packages (
      runtime text constraint single_file_packages_pkey primary key,
      specs text[] not null,
      file_digest text not null,
      lock json not null
    );`,
  down: `drop table if exists pawl.single_file_packages, pawl.layers, pawl.packages;`,
});
