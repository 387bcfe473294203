import { Check, Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { NewChange } from '../access/index.js';
import { Agent, agentSubject } from '../agents/index.js';
import type { Fault } from '../platform/index.js';
import type { Lock, Runtime } from '../runtimes/index.js';
import type { CanaryPlan, CanaryRecord } from './canary.js';
import type { DeployFailure, DeployStage } from './deploy-failure.js';
import type { ParamsSchema } from './params/field.js';

/** Each path of a version, and the digest of its content. */
export type FileIndex = Record<string, string>;

@Entity('agent_versions')
@Unique('agent_versions_number_key', ['agentId', 'versionNo'])
@Index('agent_versions_building_idx', ['agentId'], { where: `state = 'BUILDING'` })
@Index('agent_versions_lock_idx', ['agentId', 'requirementsDigest', 'versionNo'], {
  where: 'requirements_digest is not null',
})
@Index('agent_versions_rebuild_idx', ['rebuildStartedAt'], { where: 'rebuild_started_at is not null' })
@Index('agent_versions_idempotency_key', ['agentId', 'idempotencyKey'], {
  unique: true,
  where: 'idempotency_key is not null',
})
@Check('agent_versions_state_check', `state in ('BUILDING', 'BUILT', 'FAILED')`)
export class VersionRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'agent_versions_pkey' }) id!: string;
  @Column('uuid')
  @ForeignKey(() => Agent, { name: 'agent_versions_agent_fkey', onDelete: 'CASCADE' })
  agentId!: string;
  @Column('int') versionNo!: number;
  /** Whether a built version is ready, active or superseded follows from its agent, and is not stored. */
  @Column('text') state!: 'BUILDING' | 'BUILT' | 'FAILED';
  /** Adopted from an agent's single file. It has no image. */
  @Column('boolean', { default: false }) legacy!: boolean;
  @Column('jsonb') files!: FileIndex;
  /** The paths of those that have their executable bit set. */
  @Column('text', { array: true, default: '{}' }) executables!: string[];
  /** Null stands for the runtime's usual one. */
  @Column('text', { nullable: true }) entrypoint!: string | null;
  /** Whether a deploy named it in place of the project's own, so that later deploys keep it. */
  @Column('boolean', { default: false }) entrypointIsNamed!: boolean;
  /** Whether its build follows tsconfig.json and the like. One that first did not must give the same image again. */
  @Column('boolean', { default: false }) readsProject!: boolean;
  /** What the save asked for, kept with the version so that a retried job does the same. */
  @Column('jsonb', { default: {} }) intent!: DeployIntent;
  @Column('json', { nullable: true }) paramsSchema!: ParamsSchema;
  @Column('text', { nullable: true }) requirementsDigest!: string | null;
  @Column('json', { nullable: true }) lock!: Lock | null;
  /** Null until it is built, and again once retention has collected its image. */
  @Column('text', { nullable: true }) imageRef!: string | null;
  /** Set while its image is being built again for a rollback. */
  @Column('timestamptz', { nullable: true }) rebuildStartedAt!: Date | null;
  @Column('json', { nullable: true }) rebuildFailure!: DeployFailure | null;
  /** How far its build has come. */
  @Column('text', { nullable: true }) stage!: DeployStage | null;
  @Column('jsonb', { nullable: true }) canary!: CanaryRecord | null;
  /** Why it failed, or for a built version why its rehearsal kept it from going live. */
  @Column('json', { nullable: true }) failure!: DeployFailure | null;
  @Column('json', { nullable: true }) warnings!: Fault[] | null;
  /** The modules that its runs had to load by themselves in a warm sandbox, each with the reason. */
  @Column('jsonb', { nullable: true }) leftToRuns!: Record<string, string> | null;
  @Column('text', { default: '' }) buildLog!: string;
  @Column('text', { nullable: true }) note!: string | null;
  /** The number of the version that was serving when it was saved. */
  @Column('int', { nullable: true }) predecessorNo!: number | null;
  /** The SHA-256 of the key that its save gave, and that of what the save asked for. */
  @Column('text', { nullable: true }) idempotencyKey!: string | null;
  @Column('text', { nullable: true }) requestDigest!: string | null;
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
  /** When it first went live. */
  @Column('timestamptz', { nullable: true }) activatedAt!: Date | null;
  /** When it last went live, which a rollback renews. */
  @Column('timestamptz', { nullable: true }) servedAt!: Date | null;
}

export const MAX_LEFT_TO_RUNS = 50;

export interface DeployIntent {
  activate?: boolean;
  upgrade?: boolean;
  rehearse?: boolean;
  canary?: CanaryPlan;
  /** The id of another environment's version, whose lock and image it takes in place of a build. */
  copyOf?: string;
}

export enum VersionStatus {
  BUILDING = 'BUILDING',
  READY = 'READY',
  CANARY = 'CANARY',
  ACTIVE = 'ACTIVE',
  SUPERSEDED = 'SUPERSEDED',
  FAILED = 'FAILED',
}

/** A version as callers see it: without its bulky columns, and with what follows from its agent. */
export type Version = Omit<
  VersionRow,
  | 'versionNo'
  | 'files'
  | `entrypoint${string}`
  | 'lock'
  | 'requirementsDigest'
  | 'buildLog'
  | `rebuild${string}`
  | 'servedAt'
  | 'idempotencyKey'
> &
  Derived;

export interface Derived {
  entrypoint: string;
  hasPackages: boolean;
  number: number;
  status: VersionStatus;
  environment: string;
  agentName: string;
  runtime: Runtime;
}

export function changeTo(version: Version, action: string, detail: object = {}): NewChange {
  const { environment, agentName, number } = version;
  return { environment, subject: agentSubject(agentName), action, detail: { version: number, ...detail } };
}

/** Sent when a version's build log grows or its build ends. */
export const versionSignal = (id: string): string => `version:${id}`;
/** Sent when whoever is building it should stop. */
export const cancelSignal = (id: string): string => `version-cancel:${id}`;
