import { Column, Entity, ForeignKey, Index, PrimaryColumn } from 'typeorm';
import { Agent } from '../../agents/index.js';
import type { ParamsSchema, PinnedRequirements } from '../../versions/index.js';
import { RunRow } from '../run.entity.js';

/** The code that a run has bound for an agent that it, or a run below it, may start. It is kept until that run ends. */
@Entity('run_bindings')
@Index('run_bindings_version_idx', ['versionId'])
export class RunBinding {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_bindings_pkey' })
  @ForeignKey(() => RunRow, { name: 'run_bindings_run_fkey', onDelete: 'CASCADE' })
  runId!: string;

  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'run_bindings_pkey' })
  @ForeignKey(() => Agent, { name: 'run_bindings_agent_fkey' })
  agentId!: string;

  @Column('uuid', { nullable: true })
  @ForeignKey('agent_versions', { name: 'run_bindings_version_fkey' })
  versionId!: string | null;

  @Column('text', { nullable: true }) code!: string | null;
  @Column('jsonb', { nullable: true }) requirements!: PinnedRequirements | null;
  @Column('json', { nullable: true }) paramsSchema!: ParamsSchema;
  /** How many runs of it the family's code has started. */
  @Column('int', { default: 0 }) started!: number;
}
