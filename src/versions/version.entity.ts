import { Check, Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import { Agent } from '../agents/index.js';
import type { Sql } from '../platform/index.js';
import type { Lock, Runtime } from '../runtimes/index.js';
import type { ParamsSchema } from './params/field.js';
import type { DeployFailure } from './redeploy-error.js';

/** Each path of a version, and the digest of its content. */
export type FileIndex = Record<string, string>;

@Entity('agent_versions')
@Unique('agent_versions_number_key', ['agentId', 'versionNo'])
@Index('agent_versions_building_idx', ['agentId'], { where: `state = 'BUILDING'` })
@Index('agent_versions_lock_idx', ['agentId', 'requirementsDigest', 'versionNo'], {
  where: 'requirements_digest is not null',
})
@Check('agent_versions_state_check', `state in ('BUILDING', 'BUILT', 'FAILED')`)
export class VersionRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'agent_versions_pkey' }) id!: string;
  @Column('uuid') @ForeignKey(() => Agent, { name: 'agent_versions_agent_fkey' }) agentId!: string;
  @Column('int') versionNo!: number;
  /** Whether a built version is ready, active or superseded follows from its agent, and is not stored. */
  @Column('text') state!: 'BUILDING' | 'BUILT' | 'FAILED';
  /** Adopted from an agent's single file. It has no image. */
  @Column('boolean', { default: false }) legacy!: boolean;
  @Column('jsonb') files!: FileIndex;
  /** What the save asked for, kept with the version so that a retried job does the same. */
  @Column('jsonb', { default: {} }) intent!: DeployIntent;
  @Column('json', { nullable: true }) paramsSchema!: ParamsSchema;
  @Column('text', { nullable: true }) requirementsDigest!: string | null;
  @Column('json', { nullable: true }) lock!: Lock | null;
  @Column('text', { nullable: true }) imageRef!: string | null;
  @Column('json', { nullable: true }) failure!: DeployFailure | null;
  @Column('text', { default: '' }) buildLog!: string;
  @Column('text', { nullable: true }) note!: string | null;
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
  /** When it first went live. */
  @Column('timestamptz', { nullable: true }) activatedAt!: Date | null;
}

export interface DeployIntent {
  activate?: boolean;
  upgrade?: boolean;
}

export enum VersionStatus {
  BUILDING = 'BUILDING',
  READY = 'READY',
  ACTIVE = 'ACTIVE',
  SUPERSEDED = 'SUPERSEDED',
  FAILED = 'FAILED',
}

/** A version as callers see it: without its bulky columns, and with what follows from its agent. */
export type Version = Omit<VersionRow, 'versionNo' | 'files' | 'lock' | 'requirementsDigest' | 'buildLog'> & {
  number: number;
  status: VersionStatus;
  environment: string;
  agentName: string;
  runtime: Runtime;
};

/** `condition` may name the version as `v` and its agent as `a`, and may end with an order and a limit. */
export function selectVersions(sql: Sql, condition: string, values: unknown[]): Promise<Version[]> {
  return sql.rows<Version>(
    `select v.id, v.agent_id, v.version_no as number, v.state, v.legacy, v.intent, v.params_schema, v.image_ref,
            v.failure, v.note, v.created_by, v.created_at, v.finished_at, v.activated_at,
            a.environment, a.name as agent_name, a.runtime,
            case when v.state <> 'BUILT' then v.state
                 when v.id = a.active_version_id then 'ACTIVE'
                 when v.version_no > a.high_water_mark then 'READY'
                 else 'SUPERSEDED' end as status
     from pawl.agent_versions v join pawl.agents a on a.id = v.agent_id
     where ${condition}`,
    values,
  );
}

export async function getVersion(sql: Sql, id: string): Promise<Version> {
  const [version] = await selectVersions(sql, 'v.id = $1', [id]);
  if (!version) throw new Error(`Version ${id} does not exist.`);
  return version;
}

/** Sent when a version's build log grows or its build ends. */
export const versionSignal = (id: string): string => `version:${id}`;
