import { Check, Column, Entity, ForeignKey, PrimaryColumn, Unique } from 'typeorm';
import { Environment } from '../access/index.js';
import { DomainError } from '../platform/index.js';
import type { Runtime } from '../runtimes/index.js';

/** The versions module alone writes the columns from `code` down. */
@Entity('agents')
@Unique('agents_name_key', ['environment', 'name'])
@Check('agents_mark_check', 'high_water_mark <= last_version_no')
export class Agent {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'agents_pkey' }) id!: string;
  @Column('text') @ForeignKey(() => Environment, { name: 'agents_environment_fkey' }) environment!: string;
  @Column('text') name!: string;
  @Column('text') runtime!: Runtime;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;

  /** The legacy single file. While a version is active, this is its entrypoint. */
  @Column('text', { nullable: true }) code!: string | null;
  @Column('json', { nullable: true }) paramsSchema!: unknown;

  @Column('uuid', { nullable: true })
  @ForeignKey('agent_versions', { name: 'agents_active_version_fkey' })
  activeVersionId!: string | null;

  @Column('int', { default: 0 }) lastVersionNo!: number;
  /** No version at or below this number can activate, except by a rollback. */
  @Column('int', { default: 0 }) highWaterMark!: number;

  /** The candidate of the canary that is running. */
  @Column('uuid', { nullable: true })
  @ForeignKey('agent_versions', { name: 'agents_canary_version_fkey' })
  canaryVersionId!: string | null;

  /** How many more runs may bind the candidate before one of them has to succeed. Null once one has. */
  @Column('int', { nullable: true }) canarySlots!: number | null;
  @Column('timestamptz', { nullable: true }) archivedAt!: Date | null;
}

/** What a list holds of an agent: all but its code and its PARAMS, which can be large. */
export type AgentSummary = Omit<Agent, 'code' | 'paramsSchema'>;

/** What a repository selects for a summary. */
export const AS_AGENT_SUMMARY: Record<keyof AgentSummary, true> = {
  id: true,
  environment: true,
  name: true,
  runtime: true,
  createdAt: true,
  activeVersionId: true,
  lastVersionNo: true,
  highWaterMark: true,
  canaryVersionId: true,
  canarySlots: true,
  archivedAt: true,
};

export function assertNotArchived({ name, archivedAt }: Agent): void {
  if (!archivedAt) return;
  throw new DomainError(
    'AGENT_ARCHIVED',
    `"${name}" is archived. Bring it back first: pawl restore ${name}`,
    {
      field: 'agent',
    },
  );
}

/** How the change log names an agent. */
export const agentSubject = (name: string): string => `agent:${name}`;

export const subjectOf = ({ environment, name }: Agent): { environment: string; subject: string } => ({
  environment,
  subject: agentSubject(name),
});
