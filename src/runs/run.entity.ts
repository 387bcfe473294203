import { Check, Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { Environment } from '../access/index.js';
import { Agent } from '../agents/index.js';
import type { Json, JsonObject } from '../platform/index.js';
import { Topic, type Share } from '../platform/queue/index.js';
import type { PinnedRequirements } from '../versions/index.js';

export enum RunStatus {
  QUEUED = 'QUEUED',
  RUNNING = 'RUNNING',
  SUSPENDED = 'SUSPENDED',
  SUCCEEDED = 'SUCCEEDED',
  FAILED = 'FAILED',
  CANCELLED = 'CANCELLED',
}

export interface RunError {
  code: string;
  message: string;
}

@Entity('agent_runs')
@Index('agent_runs_environment_idx', ['environment', 'id'])
@Index('agent_runs_agent_idx', ['agentId', 'id'])
@Index('agent_runs_status_idx', ['environment', 'status', 'id'], { where: `status <> 'SUCCEEDED'` })
@Index('agent_runs_version_idx', ['versionId', 'id'])
@Index('agent_runs_canary_idx', ['versionId', 'id'], { where: 'canary' })
@Index('agent_runs_unfinished_idx', ['agentId', 'versionId'], { where: 'finished_at is null' })
@Index('agent_runs_workflow_idx', ['environment', 'workflow', 'id'], { where: 'workflow is not null' })
@Index('agent_runs_step_key', ['parentId', 'step'], { unique: true, where: 'parent_id is not null' })
@Index('agent_runs_lineage_idx', ['lineage'], { where: 'parent_id is not null' })
@Index('agent_runs_open_child_idx', ['parentId', 'status'], {
  where: 'parent_id is not null and finished_at is null',
})
@Index('agent_runs_session_idx', ['agentId', 'session', 'id'], { where: 'session is not null' })
@Index('agent_runs_session_line_idx', ['agentId', 'session', 'createdAt'], {
  where: 'session is not null and finished_at is null',
})
@Index('agent_runs_read_candidate_idx', ['readCandidateId'], { where: 'read_candidate_id is not null' })
@Index('agent_runs_held_idx', ['heldUntil'], { where: 'held_until is not null and finished_at is null' })
@Index('agent_runs_pinned_idx', ['agentId', 'id'], { where: 'pinned' })
@Index('agent_runs_idempotency_key', ['environment', 'idempotencyKey'], {
  unique: true,
  where: 'idempotency_key is not null',
})
@Check('agent_runs_finished_check', `(finished_at is null) = (status in ('QUEUED', 'RUNNING', 'SUSPENDED'))`)
export class RunRow {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'agent_runs_pkey' }) id!: string;
  @Column('text')
  @ForeignKey(() => Environment, { name: 'agent_runs_environment_fkey' })
  environment!: string;
  @Column('uuid', { nullable: true })
  @ForeignKey(() => Agent, { name: 'agent_runs_agent_fkey', onDelete: 'CASCADE' })
  agentId!: string | null;
  /** Set at dispatch, and never again. Null on the legacy path. */
  @Column('uuid', { nullable: true })
  @ForeignKey('agent_versions', { name: 'agent_runs_version_fkey' })
  versionId!: string | null;

  /** Set with the version, whichever way the flag stands. Null when no snapshot had been applied. */
  @Column('text', { nullable: true })
  @ForeignKey('snapshots', { name: 'agent_runs_snapshot_fkey' })
  snapshotDigest!: string | null;

  /** Whether a canary sent it to its version, so that it counts towards the verdict. */
  @Column('boolean', { default: false }) canary!: boolean;
  /** A candidate whose write to state it has read. If it fails, that counts against the candidate. */
  @Column('uuid', { nullable: true }) readCandidateId!: string | null;

  /** Every deploy of its agent rehearses it, and retention keeps it. */
  @Column('boolean', { default: false }) pinned!: boolean;

  /** Its code runs on its author's machine, or it is below such a run. Its state is a copy, and nothing counts it. */
  @Column('boolean', { default: false }) local!: boolean;
  /** On an author's machine it has no job. The server that hosts it keeps this ahead of the time. */
  @Column('timestamptz', { nullable: true }) heldUntil!: Date | null;

  /** An agent's runs of one session go one at a time. */
  @Column('text', { nullable: true }) session!: string | null;
  /** It has no job yet, because an earlier run of its session has not ended. */
  @Column('boolean', { default: false }) waitsForSession!: boolean;

  /** Set on a workflow's run, which has no agent, and on all the runs below it. */
  @Column('text', { nullable: true }) workflow!: string | null;
  @Column('uuid', { nullable: true })
  @ForeignKey('agent_runs', { name: 'agent_runs_parent_fkey', onDelete: 'CASCADE' })
  parentId!: string | null;
  /** Its ancestors, from the first to its parent. */
  @Column('uuid', { array: true, default: '{}' }) lineage!: string[];
  /** The step of its parent that it carries out. Null for a child that an agent's code has started. */
  @Column('text', { nullable: true }) step!: string | null;

  /** On the legacy path, the single file as it stood at dispatch. It is kept until the run ends. */
  @Column('text', { nullable: true }) code!: string | null;
  /** The same for the packages of that file, or of a legacy version. */
  @Column('jsonb', { nullable: true }) requirements!: PinnedRequirements | null;
  // `json` keeps a NUL or half a surrogate pair, where `jsonb` would refuse the whole value.
  @Column('json') params!: JsonObject;
  @Column('text', { default: RunStatus.QUEUED }) status!: RunStatus;
  /** Raised by each claim. A worker's later writes count only while it still matches. */
  @Column('int', { default: 0 }) attempt!: number;
  @Column('boolean', { default: false }) cancelRequested!: boolean;
  @Column('json', { nullable: true }) output!: Json;
  @Column('json', { nullable: true }) error!: RunError | null;
  /** A digest of the caller's key and what it dispatched. */
  @Column('text', { nullable: true }) idempotencyKey!: string | null;
  /** A digest of the params as they were sent, to tell a repeat from a key that is used twice. */
  @Column('text', { nullable: true }) requestDigest!: string | null;
  /** Signs where its journal ends. Null while that is empty, if the run has no snapshot. */
  @Column('text', { nullable: true }) journalSeal!: string | null;
  /** What it has used itself, as of its latest journal entry. The time leaves out waiting and replay. */
  @Column('double precision', { default: 0 }) costUsd!: number;
  @Column('bigint', { default: 0 }) usedMs!: string;
  /** What its model calls that are out may cost, while it shares a budget with relatives. */
  @Column('double precision', { default: 0 }) reservedUsd!: number;
  /** Set while it waits with no attempt and no job. */
  @Column('timestamptz', { nullable: true }) parkedAt!: Date | null;
  /** Statistics leave this out of its duration. */
  @Column('double precision', { default: 0 }) suspendedMs!: number;
  @Column('text') createdBy!: string;
  /** When a trigger started it, whoever stood behind the trigger then. */
  @Column('text', { array: true, nullable: true }) sponsors!: string[] | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) startedAt!: Date | null;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
}

/** A run without its bulky columns, as lists give it. */
export const SUMMARY_KEYS = [
  ...([
    'id',
    'environment',
    'agentId',
    'versionId',
    'canary',
    'pinned',
    'local',
    'session',
    'waitsForSession',
    'snapshotDigest',
    'workflow',
    'parentId',
    'lineage',
    'step',
  ] as const),
  ...([
    'status',
    'attempt',
    'cancelRequested',
    'error',
    'createdBy',
    'createdAt',
    'startedAt',
    'finishedAt',
  ] as const),
];
export type RunSummary = Pick<RunRow, (typeof SUMMARY_KEYS)[number]>;
export type Run = RunSummary & Pick<RunRow, 'params' | 'output'>;

/** A debugger may hold such a run, so it has no time limit. It keeps its process while it waits. */
export const isOnAuthorsMachine = ({ local, parentId }: Pick<RunRow, 'local' | 'parentId'>): boolean =>
  local && parentId === null;

/** What a repository selects for a summary. */
export const AS_SUMMARY = Object.fromEntries(SUMMARY_KEYS.map((key) => [key, true]));

export const RUN_LANE = 'runs';
export const RunQueued = new Topic<
  Pick<RunSummary, 'environment' | 'agentId' | 'versionId'> & {
    workflow?: string | null;
    runId: string;
    standing?: Share['standing'];
  }
>('run.queued');
/** Whose limits a run counts against. */
export function shareOf(
  run: Pick<RunSummary, 'environment' | 'agentId'> & { workflow?: string | null },
): Share {
  return { tenant: run.environment, owner: run.agentId ?? `workflow:${run.workflow}` };
}

export const RunEnded = new Topic<
  Pick<RunSummary, 'status' | 'versionId' | 'canary' | 'session' | 'local'> & { runId: string }
>('run.ended');

/** Sent when a run's status changes. */
export const runSignal = (id: string): string => `run:${id}`;
/** Sent as well when it ends or is suspended, which is all that `wait` is woken for. */
export const restSignal = (id: string): string => `run-rest:${id}`;
/** Sent when its log grows. */
export const logSignal = (id: string): string => `run-log:${id}`;
/** Sent when whoever is running it should stop: it was cancelled, or another worker has taken it. */
export const stopSignal = (id: string): string => `run-stop:${id}`;

/** The values of a statement that changes a run, and sends these itself. */
export const signalsOf = (id: string): object => ({
  id,
  changed: runSignal(id),
  rested: restSignal(id),
  stop: stopSignal(id),
});
