import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { JsonObject } from '../../platform/index.js';
import { Topic } from '../../platform/queue/index.js';
import { RunRow } from '../run.entity.js';

export enum Decision {
  APPROVE = 'APPROVE',
  REJECT = 'REJECT',
  EDIT = 'EDIT',
}

export enum ApprovalStatus {
  PENDING = 'PENDING',
  APPROVED = 'APPROVED',
  EDITED = 'EDITED',
  REJECTED = 'REJECTED',
  EXPIRED = 'EXPIRED',
  WITHDRAWN = 'WITHDRAWN',
}

/** What people see and decide. A run obeys only the copy of the decision that is in its journal. */
@Entity('approvals')
@Unique('approvals_call_key', ['runId', 'call'])
@Index('approvals_environment_idx', ['environment', 'id'])
@Index('approvals_status_idx', ['environment', 'status', 'id'])
export class Approval {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'approvals_pkey' }) id!: string;
  @Column('uuid')
  @ForeignKey(() => RunRow, { name: 'approvals_run_fkey', onDelete: 'CASCADE' })
  runId!: string;
  @Column('text') environment!: string;
  /** The call's number in the journal. */
  @Column('int') call!: number;
  @Column('text') uses!: string;
  @Column('json') arguments!: JsonObject;
  @Column('text') description!: string;
  @Column('text', { array: true }) allowedDecisions!: Decision[];
  @Column('text', { default: ApprovalStatus.PENDING }) status!: ApprovalStatus;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
  @Column('text', { nullable: true }) decidedBy!: string | null;
  @Column('timestamptz', { nullable: true }) decidedAt!: Date | null;
  @Column('json', { nullable: true }) editedArguments!: JsonObject | null;
  @Column('text', { nullable: true }) comment!: string | null;
}

/** What a policy asks of an approval. */
export interface Gate extends Pick<Approval, 'description' | 'allowedDecisions'> {
  timeoutSeconds?: number;
}

export type NewApproval = Gate & Pick<Approval, 'id' | 'call' | 'uses' | 'arguments'>;

export const ApprovalRequested = new Topic<{ approvalId: string; runId: string }>('approval.requested');
export const ApprovalDue = new Topic<{ approvalId: string }>('approval.due');

/** Sent when an environment's pending approvals change. */
export const approvalsSignal = (environment: string): string => `approvals:${environment}`;
