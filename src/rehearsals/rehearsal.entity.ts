import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import type { Performance, ShownCall } from '../gateway/index.js';
import type { RunError } from '../runs/index.js';

/** From the mildest to the gravest. */
export enum Verdict {
  SAME = 'SAME',
  DIFFERENT = 'DIFFERENT',
  UNRECORDED = 'UNRECORDED',
  PARAMS_REFUSED = 'PARAMS_REFUSED',
  INCONCLUSIVE = 'INCONCLUSIVE',
  CRASHED = 'CRASHED',
}

/** How one side of a case went: the recorded run, or the version that played it. */
export interface Side {
  /** As JSON, or the start of that. */
  output: string | null;
  error: RunError | null;
  /** The calls that the other side did not make. */
  calls: ShownCall[];
  costUsd: number;
  durationMs: number;
}

/** All of it may hold recorded data, since the version that played had that. */
export interface Details {
  reason: string;
  recorded: Side;
  rehearsed: Side | null;
  denials: Performance['denials'];
  /** The end of what it printed, which holds any traceback. */
  log: string;
}

@Entity('rehearsals')
@Index('rehearsals_version_idx', ['versionId', 'id'])
export class Rehearsal {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'rehearsals_pkey' }) id!: string;
  @Column('uuid')
  @ForeignKey('agent_versions', { name: 'rehearsals_version_fkey', onDelete: 'CASCADE' })
  versionId!: string;
  /** It was the last stage of the version's deploy. */
  @Column('boolean', { default: false }) atDeploy!: boolean;
  @Column('uuid', { array: true }) runIds!: string[];
  /** Set if new prompts go to the real model. */
  @Column('double precision', { nullable: true }) maxCostUsd!: number | null;
  /** With what is reserved for calls that are out, or whose worker was lost. */
  @Column('double precision', { default: 0 }) spentUsd!: number;
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) finishedAt!: Date | null;
}

/** One run of a rehearsal. It goes with that run, whose data it holds. */
@Entity('rehearsal_cases')
@Index('rehearsal_cases_run_idx', ['runId'])
export class RehearsalCase {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'rehearsal_cases_pkey' })
  @ForeignKey(() => Rehearsal, { name: 'rehearsal_cases_rehearsal_fkey', onDelete: 'CASCADE' })
  rehearsalId!: string;
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'rehearsal_cases_pkey' })
  @ForeignKey('agent_runs', { name: 'rehearsal_cases_run_fkey', onDelete: 'CASCADE' })
  runId!: string;
  @Column('text') verdict!: Verdict;
  @Column('boolean') pinned!: boolean;
  /** The run had failed, and this version takes it to its end, or past its last call. */
  @Column('boolean') mended!: boolean;
  @Column('json') details!: Details;
}

export type Finding = Omit<RehearsalCase, 'rehearsalId'>;
export type CaseSummary = Omit<RehearsalCase, 'details'>;

/** Sent when a rehearsal ends. */
export const rehearsalSignal = (id: string): string => `rehearsal:${id}`;
