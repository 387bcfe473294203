import { Column, Entity, PrimaryColumn } from 'typeorm';
import type { Counts } from './counts.js';

/** A run that has ended and is in no rollup yet. A trigger on agent_runs writes it. */
@Entity('run_endings')
export class RunEnding {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_endings_pkey' }) runId!: string;
  @Column('text') environment!: string;
  @Column('uuid', { nullable: true }) agentId!: string | null;
  @Column('uuid', { nullable: true }) versionId!: string | null;
  @Column('text', { nullable: true }) workflow!: string | null;
  @Column('text') status!: string;
  @Column('timestamptz') endedAt!: Date;
  @Column('double precision', { nullable: true }) durationMs!: number | null;
  @Column('double precision') costUsd!: number;
}

/** The runs of one environment, agent, version or workflow that ended in one period. */
@Entity('run_rollups')
export class RunRollup {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'run_rollups_pkey' }) subject!: string;
  @PrimaryColumn('text', { primaryKeyConstraintName: 'run_rollups_pkey' }) span!: string;
  @PrimaryColumn('timestamptz', { primaryKeyConstraintName: 'run_rollups_pkey' }) startsAt!: Date;
  @Column('jsonb') counts!: Counts;
}
